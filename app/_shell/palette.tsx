import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { Keyboard, LogOut, type LucideIcon, MessagesSquare, Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api } from '../_ui/api';
import { VERDICTS } from '../_ui/badge';
import { baseName } from '../_ui/format';
import { searchHref, sessionHref } from '../_ui/links';
import overlay from '../_ui/overlay.module.css';
import { PAGES } from './pages';
import styles from './palette.module.css';
import { signOut } from './sign-in';
import { THEMES } from './theme';

interface Choice {
  label: string;
  icon: LucideIcon;
  hint?: string;
  href?: string;
  run?: () => void;
}

const SEARCHES: Choice[] = [
  { label: 'Blocked actions', icon: VERDICTS.prevented.icon, href: searchHref('outcome:prevented') },
  { label: 'Actions that were not prevented', icon: VERDICTS.observed.icon, href: searchHref('outcome:observed') },
  { label: 'Questions to the user', icon: VERDICTS.approved.icon, href: searchHref('decision:ask') },
];

export function Palette({ onClose, onHelp }: { onClose: () => void; onHelp: () => void }): ReactNode {
  const router = useRouter();
  const [typed, setTyped] = useState('');
  const text = typed.trim();
  const sessions = useQuery(
    api.sessions.list.queryOptions({ text: text.slice(0, 200), limit: 5 }, { placeholderData: keepPreviousData }),
  );
  const matching = (choices: Choice[]): Choice[] =>
    choices.filter(({ label }) => label.toLowerCase().includes(text.toLowerCase()));
  const groups: Record<string, Choice[]> = {
    Pages: matching(PAGES),
    Commands: matching([
      ...SEARCHES,
      ...THEMES.map(({ label, icon, choose }) => ({ label: `${label} theme`, icon, run: choose })),
      { label: 'Keyboard shortcuts', icon: Keyboard, hint: '?', run: onHelp },
      { label: 'Sign out', icon: LogOut, run: signOut },
    ]),
    Events: text ? [{ label: `Search events for “${text}”`, icon: Search, href: searchHref(text) }] : [],
    Sessions: (sessions.data?.items ?? []).map(({ id, title, project }) => ({
      label: title ?? 'Untitled session',
      icon: MessagesSquare,
      hint: baseName(project ?? ''),
      href: sessionHref(id),
    })),
  };
  const choose = ({ href, run }: Choice): void => {
    onClose();
    if (href) router.push(href);
    run?.();
  };
  return (
    <Command.Dialog
      open
      onOpenChange={onClose}
      label="Command palette"
      shouldFilter={false}
      loop
      overlayClassName={overlay.backdrop}
      contentClassName={styles.palette}
    >
      <Command.Input
        className={styles.input}
        value={typed}
        onValueChange={setTyped}
        placeholder="Go to a page, find a session, search events"
      />
      <Command.List className={styles.list}>
        {Object.entries(groups).map(
          ([heading, choices]) =>
            choices.length > 0 && (
              <Command.Group key={heading} heading={heading}>
                {choices.map((choice) => (
                  <Command.Item
                    key={choice.href ?? choice.label}
                    value={heading + (choice.href ?? choice.label)}
                    className={overlay.item}
                    onSelect={() => choose(choice)}
                  >
                    <choice.icon />
                    <span className="truncate spacer">{choice.label}</span>
                    <span className="muted">{choice.hint}</span>
                  </Command.Item>
                ))}
              </Command.Group>
            ),
        )}
      </Command.List>
    </Command.Dialog>
  );
}
