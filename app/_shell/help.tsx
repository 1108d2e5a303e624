import type { ReactNode } from 'react';
import { Dialog } from '../_ui/overlay';
import { Kbd } from '../_ui/text';
import styles from './palette.module.css';

const SHORTCUTS: [string[], string][] = [
  [['Ctrl K', '⌘ K'], 'Go to a page, a session or a search'],
  [['/'], 'Search this page'],
  [['j', 'k'], 'Next and previous row'],
  [['n', 'p'], 'Next and previous block in a session'],
  [['l'], 'Pause or resume the live tail'],
  [['a', 'r', 'o'], 'Acknowledge, resolve, reopen an incident'],
  [['f', 'n', 'x'], 'False alarm, note, tick an incident'],
  [['d', 'h'], 'Label a command destructive, harmless'],
  [['x', 'u'], 'Remove a label, undo'],
  [['Esc'], 'Close the detail'],
  [['?'], 'Show these shortcuts'],
];

export function Help(state: { open: boolean; onOpenChange: (open: boolean) => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" width={420} {...state}>
      <dl className={styles.shortcuts}>
        {SHORTCUTS.map(([keys, effect]) => (
          <div key={effect}>
            <dt>{effect}</dt>
            <dd>
              {keys.map((key) => (
                <Kbd key={key}>{key}</Kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
