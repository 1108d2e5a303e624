import { Tabs as RadixTabs } from 'radix-ui';
import type { ReactNode } from 'react';
import { formatCount } from './format';
import styles from './tabs.module.css';

interface TabsProps<Value extends string> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  tabs: readonly { value: Value; label: string; count?: number }[];
  /** Shown at the end of the row of tabs. */
  actions?: ReactNode;
  /** The content of the current tab. It fills the remaining height and scrolls. */
  children: ReactNode;
}

export function Tabs<Value extends string>({
  label,
  value,
  onChange,
  tabs,
  actions,
  children,
}: TabsProps<Value>): ReactNode {
  return (
    <RadixTabs.Root className={styles.root} value={value} onValueChange={(next) => onChange(next as Value)}>
      <div className={styles.bar}>
        <RadixTabs.List className={styles.list} aria-label={label}>
          {tabs.map((tab) => (
            <RadixTabs.Trigger key={tab.value} value={tab.value} className={styles.tab}>
              {tab.label}
              {tab.count ? <span className={styles.count}>{formatCount(tab.count)}</span> : null}
            </RadixTabs.Trigger>
          ))}
        </RadixTabs.List>
        {actions && <div className={styles.actions}>{actions}</div>}
      </div>
      <RadixTabs.Content value={value} className={styles.content}>
        {children}
      </RadixTabs.Content>
    </RadixTabs.Root>
  );
}
