import { Anchor, ArrowLeftRight, Box, Gauge, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Coverage } from '../../proxy/audit/schema';
import styles from './event.module.css';

type State = 'on' | 'off' | 'broken';

const onOrOff = (isOn: boolean): State => (isOn ? 'on' : 'off');

function layersOf({ protocol, hook, advisor, sandbox }: Coverage): [string, LucideIcon, State, string][] {
  return [
    ['Protocol', ArrowLeftRight, onOrOff(protocol), 'judges what the agent asks of the IDE'],
    [
      'Hook',
      Anchor,
      hook === 'inactive' ? 'broken' : onOrOff(hook === 'active'),
      'judges each tool call before it runs',
    ],
    ['Advisor', Gauge, onOrOff(advisor), 'has a model rate commands'],
    ['Sandbox', Box, onOrOff(sandbox !== 'off'), 'confines files and the network'],
  ];
}

const STATES: Record<State, string> = { on: 'on', off: 'off', broken: 'not running' };

/** Which of the four layers guard a session: as icons, or `named`. */
export function Layers({ coverage, named }: { coverage?: Coverage; named?: boolean }): ReactNode {
  if (!coverage) return null;
  return (
    <span className={styles.layers} data-named={named}>
      {layersOf(coverage).map(([name, Icon, state, job]) => (
        <span key={name} data-state={state} title={`${name}: ${STATES[state]}. It ${job}.`}>
          <Icon role={named ? undefined : 'img'} aria-label={named ? undefined : `${name} ${STATES[state]}`} />
          {named && `${name} ${STATES[state]}`}
        </span>
      ))}
    </span>
  );
}
