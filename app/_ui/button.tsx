import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import styles from './button.module.css';
import { Link } from './link';
import { Tooltip } from './overlay';

interface Look {
  variant?: 'default' | 'primary' | 'ghost' | 'danger';
  icon?: LucideIcon;
}

export function Button({
  variant = 'default',
  icon: Icon,
  className,
  children,
  ...props
}: Look & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" className={clsx(styles.button, styles[variant], className)} {...props}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant = 'default',
  icon: Icon,
  className,
  children,
  ...props
}: Look & ComponentProps<typeof Link>): ReactNode {
  return (
    <Link className={clsx(styles.button, styles[variant], className)} {...props}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

interface IconButtonProps extends ComponentProps<'button'> {
  icon: LucideIcon;
  /** The tooltip, and the name for screen readers. */
  label: string;
  shortcut?: string;
}

export function IconButton({ icon: Icon, label, shortcut, className, ...props }: IconButtonProps): ReactNode {
  return (
    <Tooltip text={label} shortcut={shortcut}>
      <button type="button" aria-label={label} className={clsx(styles.icon, className)} {...props}>
        <Icon />
      </button>
    </Tooltip>
  );
}
