import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { seriesOf, useHistogram } from '../_event/activity';
import { Histogram, Swatch } from '../_event/histogram';
import type { Outputs } from '../_ui/api';
import { VERDICTS } from '../_ui/badge';
import { formatCount, plural } from '../_ui/format';
import { Section } from '../_ui/frame';
import { Link } from '../_ui/link';
import { searchHref } from '../_ui/links';
import { Empty, Loaded } from '../_ui/states';
import { withRange } from '../events/terms';
import styles from './overview.module.css';

export function Verdicts({ overview }: { overview: Outputs['overview']['get'] }): ReactNode {
  const router = useRouter();
  const { query, count } = overview.actions;
  const histogram = useHistogram(query);
  const outcomes = (['allowed', 'prevented', 'observed', 'pending'] as const).filter(
    (outcome) => outcome !== 'pending' || overview.pending.count > 0,
  );
  return (
    <Section
      card
      title="Verdicts over time"
      className={`${styles.half} ${styles.verdicts}`}
      actions={<Link href={searchHref(query)}>{plural(count, 'action')}</Link>}
    >
      <div className={styles.totals}>
        {outcomes.map((outcome) => (
          <Link key={outcome} href={searchHref(overview[outcome].query)}>
            <Swatch {...VERDICTS[outcome]} />
            <strong>{formatCount(overview[outcome].count)}</strong>
          </Link>
        ))}
      </div>
      <Loaded
        query={histogram}
        isEmpty={({ total }) => total === 0}
        empty={<Empty title="No actions in this period" />}
      >
        {(data) => (
          <div className={styles.chart}>
            <Histogram
              from={data.buckets[0]?.time ?? 0}
              step={data.step}
              series={seriesOf(data)}
              height={120}
              onRange={(from, to) => router.push(searchHref(withRange(query, from, to)))}
            />
          </div>
        )}
      </Loaded>
    </Section>
  );
}
