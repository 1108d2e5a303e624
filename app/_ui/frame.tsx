import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';
import styles from './frame.module.css';

interface PageProps {
  title: string;
  /** What follows the title in the page's header. */
  toolbar?: ReactNode;
  /** A `Split`'s detail is open. In a narrow window that hides the list, and so the list's header goes too. */
  hasDetail?: boolean;
  children: ReactNode;
}

/** A header, and a column that fills the window: put a `Split`, `Tabs` or `Scroll` in it. */
export function Page({ title, toolbar, hasDetail, children }: PageProps): ReactNode {
  return (
    <>
      <title>{`${title} · acp-guard`}</title>
      <Toolbar className={styles.header} data-detail={hasDetail}>
        <h1>{title}</h1>
        {toolbar}
      </Toolbar>
      {children}
    </>
  );
}

export function Toolbar({ className, ...props }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx(styles.toolbar, className)} {...props} />;
}

/** Fills the remaining height and scrolls. `padded` lays its children out as a spaced column. */
export function Scroll({ padded, className, ...props }: { padded?: boolean } & ComponentProps<'div'>): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
  return <div tabIndex={0} className={clsx(styles.scroll, padded && styles.padded, className)} {...props} />;
}

interface SectionProps {
  title: string;
  actions?: ReactNode;
  /** Draws a border around it, for a page of several panels. Tables and lists then reach its edges. */
  card?: boolean;
  className?: string;
  children: ReactNode;
}

export function Section({ title, actions, card, className, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} className={clsx(card ? styles.card : styles.section, className)}>
      <div className={styles.heading}>
        <h2>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Its children side by side, wrapping when they must. */
export function Inline({ className, ...props }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx(styles.inline, className)} {...props} />;
}

/** Names and their values. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className={styles.facts}>
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
