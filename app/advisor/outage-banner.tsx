import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { ButtonLink } from '../_ui/button';
import { plural } from '../_ui/format';
import { searchHref } from '../_ui/links';
import { Banner } from '../_ui/states';
import { Revealed, Time } from '../_ui/text';

/** On every page while the advisor fails, since its silence would otherwise look like approval. */
export function AdvisorBanner(): ReactNode {
  const { data } = useQuery(api.advisor.outages.queryOptions());
  const [latest, ...others] = data?.outages ?? [];
  if (!data || !latest) return null;
  const where =
    others.length > 0 ? ` on ${plural(others.length + 1, 'machine')}` : latest.person && ` for ${latest.person}`;
  return (
    <Banner flush tone="warning" actions={<ButtonLink href={searchHref('advisor:failed')}>Show failures</ButtonLink>}>
      <strong>
        The risk advisor is not working{where}, so{' '}
        {data.onFailure === 'deny' ? 'commands that need its opinion are refused' : 'only the rules check commands'}.
      </strong>{' '}
      <Revealed text={latest.error ?? ''} /> (<Time time={latest.time} />)
    </Banner>
  );
}
