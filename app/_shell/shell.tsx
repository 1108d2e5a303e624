import { LogOut } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { IconButton } from '../_ui/button';
import { Tooltip } from '../_ui/overlay';
import { Logo } from './logo';
import { PAGES } from './pages';
import styles from './shell.module.css';
import { signOut } from './sign-in';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const pathname = usePathname();
  return (
    <div className={styles.shell}>
      <nav className={styles.rail} aria-label="Pages">
        <Logo size={22} />
        {PAGES.map(({ href, label, icon: Icon }) => (
          <Tooltip key={href} text={label} side="right">
            <Link href={href} aria-label={label} aria-current={pathname === href ? 'page' : undefined}>
              <Icon />
            </Link>
          </Tooltip>
        ))}
      </nav>
      <main className={styles.main}>{children}</main>
      <footer className={styles.status}>
        <span className="spacer" />
        <IconButton icon={LogOut} label="Sign out" onClick={signOut} />
      </footer>
    </div>
  );
}
