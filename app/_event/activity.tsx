import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, type Outputs } from '../_ui/api';
import { type Tone, VERDICTS } from '../_ui/badge';
import { Select } from '../_ui/form';
import type { Series } from './histogram';

type Counted = Outputs['events']['histogram'];

export function useHistogram(query: string): UseQueryResult<Counted, { message: string }> {
  const input = { query, utcOffsetMinutes: -new Date().getTimezoneOffset() };
  return useQuery(api.events.histogram.queryOptions(input, { placeholderData: keepPreviousData }));
}

/** The gravest at the bottom, where a common baseline makes them easy to compare. */
export function seriesOf({ buckets }: Counted): Series[] {
  const series = (label: string, tone: Tone, count: (bucket: Counted['buckets'][number]) => number): Series => ({
    label,
    tone,
    counts: buckets.map(count),
  });
  return [
    ...(['prevented', 'observed', 'pending'] as const).map((outcome) =>
      series(VERDICTS[outcome].label, VERDICTS[outcome].tone, (bucket) => bucket[outcome]),
    ),
    series(
      buckets.some(({ other }) => other > 0) ? 'Other' : 'Allowed',
      'neutral',
      ({ allowed, other }) => allowed + other,
    ),
  ].filter(({ counts }) => counts.some(Boolean));
}

const PERIODS = [
  { value: '15m', label: 'Last 15 minutes' },
  { value: '1h', label: 'Last hour' },
  { value: '24h', label: 'Last 24 hours' },
  { value: '7d', label: 'Last 7 days' },
  { value: '30d', label: 'Last 30 days' },
  { value: 'all', label: 'All time' },
];

/** `value` is a time in the search language, or `all`. */
export function PeriodSelect({ value, onChange }: { value: string; onChange: (value: string) => void }): ReactNode {
  const isListed = PERIODS.some((period) => period.value === value);
  const options = isListed ? PERIODS : [...PERIODS, { value, label: 'Custom range' }];
  return <Select label="Period" value={value} options={options} onChange={onChange} />;
}
