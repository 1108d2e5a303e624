import { CircleAlert, Inbox, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge';
import { Button } from './button';
import styles from './states.module.css';

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  /** What to do about it. */
  children?: ReactNode;
  actions?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, children, actions }: EmptyProps): ReactNode {
  return (
    <div className={styles.empty}>
      <Icon />
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className={styles.loading} role="status" aria-busy aria-label="Loading">
      <LoaderCircle />
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: { message: string } | null; refetch: () => unknown };
  /** Drawn in place of the children if `isEmpty` holds, which by default it does for an empty array. */
  empty?: ReactNode;
  isEmpty?: (data: Data) => boolean;
  children: (data: Data) => ReactNode;
}

const isEmptyArray = (data: unknown): boolean => Array.isArray(data) && data.length === 0;

/** Draws a query's loading, error and empty states. What was loaded stays in view if a refresh fails. */
export function Loaded<Data>({ query, empty, isEmpty = isEmptyArray, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return empty && isEmpty(query.data) ? empty : children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Empty
      icon={CircleAlert}
      title="This could not be loaded"
      actions={<Button onClick={() => query.refetch()}>Try again</Button>}
    >
      {query.error.message}
    </Empty>
  );
}

interface BannerProps {
  tone?: Tone;
  icon?: LucideIcon;
  actions?: ReactNode;
  /** A strip across its pane, in place of a rounded box. */
  flush?: boolean;
  children: ReactNode;
}

export function Banner({ tone = 'info', icon, actions, flush, children }: BannerProps): ReactNode {
  const Icon = icon ?? (tone === 'info' || tone === 'neutral' ? Info : TriangleAlert);
  return (
    <div className={styles.banner} data-tone={tone} data-flush={flush} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon />
      <div className={styles.message}>{children}</div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  );
}
