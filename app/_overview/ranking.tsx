import type { CSSProperties, ReactNode } from 'react';
import { formatCount } from '../_ui/format';
import { Section } from '../_ui/frame';
import { Link } from '../_ui/link';
import { searchHref } from '../_ui/links';
import styles from './overview.module.css';

const SHOWN = 6;

interface RankingProps {
  title: string;
  /** What is counted. */
  unit: string;
  entries: { value: string; count: number; query: string }[];
  name: (value: string) => ReactNode;
}

export function Ranking({ title, unit, entries, name }: RankingProps): ReactNode {
  const most = entries[0]?.count ?? 1;
  return (
    <Section card title={title} className={styles.ranking} actions={<span className="muted">{unit}</span>}>
      {entries.length === 0 && <p className={`${styles.padded} muted`}>None in this period.</p>}
      <ol>
        {entries.slice(0, SHOWN).map(({ value, count, query }) => (
          <li key={value}>
            <Link
              href={searchHref(query)}
              title={value}
              style={{ '--share': `${(100 * count) / most}%` } as CSSProperties}
            >
              <span className="truncate spacer">{name(value)}</span>
              {formatCount(count)}
            </Link>
          </li>
        ))}
      </ol>
    </Section>
  );
}
