import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { formatCount, formatNumber } from '../_ui/format';
import { Facts, Section } from '../_ui/frame';
import { Link } from '../_ui/link';
import { searchHref } from '../_ui/links';
import { Loaded } from '../_ui/states';

const share = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;

export function Health(): ReactNode {
  const health = useQuery(api.advisor.health.queryOptions());
  return (
    <Section title="Health" actions={<span className="muted">last 7 days</span>}>
      <Loaded
        query={health}
        isEmpty={({ opinions }) => opinions === 0}
        empty={<p className="muted">The advisor was not asked.</p>}
      >
        {({ opinions, cached, latencyMs, inputTokens, outputTokens, ...unrated }) => {
          const linked = (outcome: 'failed' | 'declined'): ReactNode =>
            unrated[outcome] && (
              <Link href={searchHref(`advisor:${outcome}`)}>
                {formatNumber(unrated[outcome])} ({share(unrated[outcome], opinions)})
              </Link>
            );
          return (
            <Facts
              facts={{
                Opinions: `${formatNumber(opinions)}${cached ? `, ${formatNumber(cached)} from the cache` : ''}`,
                Failures: linked('failed'),
                Declined: linked('declined'),
                Latency:
                  latencyMs && `${formatNumber(latencyMs.median)} ms median, ${formatNumber(latencyMs.p95)} ms p95`,
                Tokens: `${formatCount(inputTokens)} in, ${formatCount(outputTokens)} out`,
              }}
            />
          );
        }}
      </Loaded>
    </Section>
  );
}
