import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { seriesOf, useHistogram } from '../_event/activity';
import { Histogram, Swatch } from '../_event/histogram';
import { client } from '../_ui/api';
import { formatNumber } from '../_ui/format';
import { Inline } from '../_ui/frame';
import { Loaded } from '../_ui/states';
import { useStatus } from '../_ui/status';
import styles from './events.module.css';
import { Log, PAGE_SIZE } from './log';
import { withRange } from './terms';

interface ResultsProps {
  query: string;
  onQuery: (query: string) => void;
  isLive: boolean;
  selected: string | null;
  onSelect: (id: string | null) => void;
}

function Chart({ query, onQuery }: ResultsProps): ReactNode {
  const { data } = useHistogram(query);
  const series = data ? seriesOf(data) : [];
  return (
    <div className={styles.chart}>
      {data && (
        <>
          <Inline className={styles.legend}>
            <strong className="spacer" role="status">
              {formatNumber(data.total)}
              {data.capped && '+'} {data.total === 1 ? 'event' : 'events'}
            </strong>
            {series.map(({ label, tone }) => (
              <Swatch key={label} label={label} tone={tone} />
            ))}
          </Inline>
          <Histogram
            from={data.buckets[0]?.time ?? 0}
            step={data.step}
            series={series}
            height={56}
            onRange={(from, to) => onQuery(withRange(query, from, to))}
          />
        </>
      )}
    </div>
  );
}

export function Results(props: ResultsProps): ReactNode {
  const { query } = props;
  const [attempt, setAttempt] = useState(0);
  // Removing the sample sessions is the one change that the tail does not tell of.
  const hasSample = useStatus()?.sample;
  const [hadSample, setHadSample] = useState(hasSample);
  if (hasSample !== hadSample) {
    setHadSample(hasSample);
    if (hadSample) setAttempt(attempt + 1);
  }
  // Read once: from there on the log follows the tail.
  const first = useQuery({
    queryKey: ['log', query, attempt],
    queryFn: () => client.events.list.query({ query, limit: PAGE_SIZE }),
    staleTime: ({ state }) => (state.data ? 'static' : 0),
    gcTime: 0,
  });
  const [shown, setShown] = useState<{ query: string; first: NonNullable<typeof first.data>; key: number }>();
  if (first.data && first.data !== shown?.first) setShown({ query, first: first.data, key: (shown?.key ?? 0) + 1 });
  return (
    <div className={styles.results}>
      <Chart {...props} />
      <Loaded query={{ ...first, data: first.error ? undefined : shown }}>
        {({ key, ...start }) => <Log key={key} {...props} {...start} onRestart={() => setAttempt(attempt + 1)} />}
      </Loaded>
    </div>
  );
}
