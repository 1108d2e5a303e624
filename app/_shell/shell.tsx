import { useMutation } from '@tanstack/react-query';
import { Check, FlaskConical, Keyboard, LogOut, Search, SunMoon, Unplug, User } from 'lucide-react';
import { usePathname } from 'next/navigation';
import { type ReactNode, useEffect, useState } from 'react';
import { ImportDrop } from '../_ide/import-logs';
import { api } from '../_ui/api';
import { Button, IconButton } from '../_ui/button';
import { useHotkeys } from '../_ui/keys';
import { Link } from '../_ui/link';
import { Menu, MenuItem, Tooltip } from '../_ui/overlay';
import { Banner } from '../_ui/states';
import { useIsAdmin, useStatus } from '../_ui/status';
import { useStored } from '../_ui/stored';
import { Code } from '../_ui/text';
import { AdvisorBanner } from '../advisor/outage-banner';
import { Help } from './help';
import { useLive } from './live';
import { Logo } from './logo';
import { PAGES } from './pages';
import { Palette } from './palette';
import styles from './shell.module.css';
import { signOut } from './sign-in';
import { THEMES } from './theme';

const CONNECTIONS = {
  connecting: { tone: 'neutral', label: 'Connecting' },
  connected: { tone: 'success', label: 'Connected' },
  disconnected: { tone: 'danger', label: 'Disconnected' },
};

function Rail(): ReactNode {
  const pathname = usePathname();
  return (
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
  );
}

function SampleData(): ReactNode {
  const status = useStatus();
  const isAdmin = useIsAdmin();
  const remove = useMutation(api.demo.remove.mutationOptions());
  if (!status?.sample) return null;
  return (
    <span className={styles.sample}>
      <FlaskConical />
      Sample data
      {isAdmin && (
        <button
          type="button"
          aria-label="Remove the sample data"
          disabled={remove.isPending}
          onClick={() => remove.mutate()}
        >
          Remove
        </button>
      )}
    </span>
  );
}

function ThemeSwitch(): ReactNode {
  const chosen = useStored('theme');
  const icon = THEMES.find(({ value }) => value === chosen)?.icon ?? SunMoon;
  return (
    <Menu trigger={<IconButton icon={icon} label="Theme" />}>
      {THEMES.map((theme) => (
        <MenuItem
          key={theme.label}
          icon={theme.icon}
          role="menuitemradio"
          aria-checked={theme.value === chosen}
          onSelect={theme.choose}
        >
          <span className="spacer">{theme.label}</span>
          {theme.value === chosen && <Check />}
        </MenuItem>
      ))}
    </Menu>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const connection = useLive();
  const status = useStatus();
  const isAdmin = useIsAdmin();
  const [popup, setPopup] = useState<'palette' | 'help'>();

  useHotkeys({
    '?': () => setPopup('help'),
    '/': () => {
      const box = document.querySelector<HTMLInputElement>('main input[type="search"]');
      if (box?.offsetParent) box.focus();
      else setPopup('palette');
    },
  });
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setPopup((open) => (open === 'palette' ? undefined : 'palette'));
    };
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);

  return (
    <div className={styles.shell}>
      <Rail />
      <main className={styles.main}>
        {connection === 'disconnected' && (
          <Banner flush tone="warning" icon={Unplug}>
            The server does not answer, so this page may be out of date. Agents stay guarded, and their events wait.
            Start it with <Code text="acp-guard open" />.
          </Banner>
        )}
        <AdvisorBanner />
        {children}
      </main>
      <footer className={styles.status}>
        <span className={styles.connection} data-tone={CONNECTIONS[connection].tone}>
          {CONNECTIONS[connection].label}
        </span>
        <SampleData />
        <span className="spacer" />
        <IconButton icon={Search} label="Command palette" shortcut="Ctrl K" onClick={() => setPopup('palette')} />
        <IconButton icon={Keyboard} label="Keyboard shortcuts" shortcut="?" onClick={() => setPopup('help')} />
        <ThemeSwitch />
        <Menu
          trigger={
            <Button variant="ghost" icon={User} className={styles.account} aria-label="Account">
              <span className="truncate">{status?.role === 'owner' ? 'Owner' : status?.name}</span>
            </Button>
          }
        >
          {status && (
            <MenuItem disabled>
              acp-guard {status.version}, as {status.role}
            </MenuItem>
          )}
          <MenuItem icon={LogOut} onSelect={signOut}>
            Sign out
          </MenuItem>
        </Menu>
      </footer>
      {popup === 'palette' && <Palette onClose={() => setPopup(undefined)} onHelp={() => setPopup('help')} />}
      <Help open={popup === 'help'} onOpenChange={() => setPopup(undefined)} />
      {isAdmin && <ImportDrop />}
    </div>
  );
}
