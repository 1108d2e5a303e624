import { useQuery } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { formatNumber } from '../_ui/format';
import { Section } from '../_ui/frame';
import { Link } from '../_ui/link';
import { Empty, Loaded } from '../_ui/states';
import { List } from '../_ui/table';
import { IncidentRow } from './incident-row';
import { incidentHref } from './looks';

/** The Overview's card: what got through first, then the latest. */
export function OpenIncidents({ limit = 5, className }: { limit?: number; className?: string }): ReactNode {
  const router = useRouter();
  const list = useQuery(api.incidents.list.queryOptions({ state: 'open', order: 'urgent', limit }));
  const open = list.data?.counts.open;
  return (
    <Section
      card
      title="Open incidents"
      className={className}
      actions={open ? <Link href="/incidents">See all {open > 1 && formatNumber(open)}</Link> : undefined}
    >
      <Loaded
        query={list}
        isEmpty={({ incidents }) => incidents.length === 0}
        empty={<Empty icon={CircleCheck} title="No open incidents" />}
      >
        {({ incidents }) => (
          <List
            label="Open incidents"
            rows={incidents}
            rowId={({ id }) => String(id)}
            onSelect={(id) => router.push(incidentHref(Number(id)))}
          >
            {(incident) => <IncidentRow incident={incident} />}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
