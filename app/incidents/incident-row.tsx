import type { ReactNode } from 'react';
import type { Incident } from '../../db/queries/triage';
import { Badge, VERDICTS } from '../_ui/badge';
import { baseName, formatCount, plural } from '../_ui/format';
import { Revealed, Time } from '../_ui/text';
import styles from './incidents.module.css';
import { fatesOf, STATES, titleOf } from './looks';

export function StateBadge({ state }: Pick<Incident, 'state'>): ReactNode {
  const { tone, icon, label } = STATES[state];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

export function IncidentRow({ incident, showState }: { incident: Incident; showState?: boolean }): ReactNode {
  const { tone, icon: Icon, label } = VERDICTS[fatesOf(incident)[0] ?? 'prevented'];
  const origin = [incident.rule, baseName(incident.project), incident.person].filter(Boolean).join(' · ');
  return (
    <div className={styles.row} data-tone={tone}>
      <Icon />
      <code className="truncate">
        <Revealed text={titleOf(incident)} />
      </code>
      <span className={styles.end}>
        {showState && <StateBadge state={incident.state} />}
        {incident.count > 1 && <Badge title={plural(incident.count, 'event')}>×{formatCount(incident.count)}</Badge>}
      </span>
      <span className={`${styles.origin} truncate`}>
        <span className={styles.fate}>{label}</span> · <Revealed text={origin} />
      </span>
      <span className={`${styles.end} ${styles.when}`}>
        <Time time={incident.lastAt} />
      </span>
    </div>
  );
}
