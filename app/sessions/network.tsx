import { useInfiniteQuery } from '@tanstack/react-query';
import { Network as NetworkIcon } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { EventRow } from '../../db/queries/load';
import type { Session } from '../../db/queries/sessions';
import { EventLine } from '../_event/line';
import { LAYERS } from '../_event/words';
import { api } from '../_ui/api';
import { VerdictBadge } from '../_ui/badge';
import { Button } from '../_ui/button';
import { eventHref } from '../_ui/links';
import { Banner, Empty, Loaded } from '../_ui/states';
import { type Column, Table } from '../_ui/table';
import { Time } from '../_ui/text';
import { termOf } from '../events/terms';
import styles from './sessions.module.css';

const COLUMNS: Column<EventRow>[] = [
  { id: 'time', header: 'Time', cell: ({ time }) => <Time time={time} format="clock" />, width: 88, hideBelow: 560 },
  { id: 'address', header: 'Address', cell: (row) => <EventLine event={row} /> },
  {
    id: 'seen',
    header: 'Seen as',
    cell: ({ kind }) => (kind === 'connect' ? 'Connection' : 'Fetch tool'),
    width: 104,
    hideBelow: 560,
  },
  { id: 'layer', header: 'Decided by', cell: ({ layer }) => layer && LAYERS[layer], width: 96 },
  { id: 'verdict', header: 'Verdict', cell: (row) => <VerdictBadge {...row} />, width: 132 },
];

/** The connections that the sandbox saw, and the addresses that the agent's tools asked for. */
export function Network({ session }: { session: Session }): ReactNode {
  const router = useRouter();
  const list = useInfiniteQuery(
    api.events.list.infiniteQueryOptions(
      { query: `${termOf('session', session.id)} kind:connect,fetch`, order: 'asc' },
      { getNextPageParam: (page) => page.nextCursor },
    ),
  );
  const rows = list.data?.pages.flatMap(({ items }) => items) ?? [];
  const isSandboxed = session.info.coverage?.sandbox === 'os';
  return (
    <>
      {!isSandboxed && (
        <Banner flush tone="neutral">
          Only the guard’s own sandbox sees connections, and this session ran without it. These are just the addresses
          that the agent’s tools named.
        </Banner>
      )}
      <Loaded
        query={list}
        isEmpty={() => rows.length === 0}
        empty={<Empty icon={NetworkIcon} title="No network activity was seen" />}
      >
        {() => (
          <Table
            label="Network activity"
            columns={COLUMNS}
            rows={rows}
            rowId={({ id }) => id}
            onSelect={(id) => router.push(eventHref(id))}
          />
        )}
      </Loaded>
      {list.hasNextPage && (
        <Button className={styles.more} onClick={() => list.fetchNextPage()}>
          Show more
        </Button>
      )}
    </>
  );
}
