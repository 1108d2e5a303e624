import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { Section } from '../_ui/frame';
import { Revealed, Time } from '../_ui/text';
import styles from './advisor.module.css';

const SHOWN = 5;

export function ThresholdChanges(): ReactNode {
  const history = useQuery(api.policy.history.queryOptions({})).data;
  const changes = (history?.versions ?? []).flatMap(({ changes, ...version }) =>
    changes
      .filter(({ key }) => key === 'advisor.threshold' && version.event)
      .map((change) => ({ ...version, ...change })),
  );
  if (changes.length === 0) return null;
  return (
    <Section title="Threshold changes">
      <ul className={styles.changes}>
        {changes.slice(0, SHOWN).map(({ version, author, time, from, to }) => (
          <li key={version}>
            {from}% → {to}%{' '}
            <span className="muted">
              by <Revealed text={author} />, <Time time={time} />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
