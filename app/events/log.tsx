import { useVirtualizer } from '@tanstack/react-virtual';
import { useSubscription } from '@trpc/tanstack-react-query';
import { ArrowUp, SearchX } from 'lucide-react';
import { memo, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import type { EventRow } from '../../db/queries/load';
import { EventLine } from '../_event/line';
import { useReadAhead } from '../_event/read-ahead';
import { covers, merged, type Slice } from '../_event/slice';
import { agentLabel, isNotable } from '../_event/words';
import { api, client, type Outputs } from '../_ui/api';
import { VerdictBadge, verdictLook } from '../_ui/badge';
import { Button } from '../_ui/button';
import { baseName, formatClock, formatDateTime, formatDay } from '../_ui/format';
import { useListKeys } from '../_ui/keys';
import { eventHref, onPlainClick } from '../_ui/links';
import { Banner, Empty, Loading } from '../_ui/states';
import styles from './events.module.css';

export const PAGE_SIZE = 200;
const ROW_HEIGHT = 28;

interface RowProps {
  row: EventRow;
  top: number;
  isSelected: boolean;
  onSelect: (id: string) => void;
}

const Row = memo(function Row({ row, top, isSelected, onSelect }: RowProps): ReactNode {
  const clock = formatClock(row.time);
  return (
    <a
      href={eventHref(row.id)}
      className={styles.row}
      style={{ top }}
      aria-current={isSelected}
      data-notable={isNotable(row)}
      data-tone={verdictLook(row).tone}
      onClick={onPlainClick(() => onSelect(row.id))}
    >
      <span className={styles.when} title={formatDateTime(row.time)}>
        {formatDay(row.time)} {clock.slice(0, -3)}
        <span className={styles.seconds}>{clock.slice(-3)}</span>
      </span>
      <EventLine event={row} project={row.project} />
      <span className={styles.verdict}>
        {isNotable(row) && (
          <>
            <code>{row.rule !== 'default' && row.rule}</code>
            <VerdictBadge {...row} />
          </>
        )}
      </span>
      <span className={`${styles.origin} truncate`}>{baseName(row.project ?? '')}</span>
      <span className={`${styles.origin} truncate`}>{row.agent && agentLabel(row.agent)}</span>
    </a>
  );
});

interface LogProps {
  query: string;
  first: Outputs['events']['list'];
  isLive: boolean;
  selected: string | null;
  onSelect: (id: string | null) => void;
  /** Starts again from the newest event. */
  onRestart: () => void;
}

/** The matching events, newest first. New ones come in while it is live and scrolled to the top. */
export function Log({ query, first, isLive, selected, onSelect, onRestart }: LogProps): ReactNode {
  const state = useState<Slice<EventRow>>({ items: first.items, top: null, bottom: first.nextCursor });
  const [slice, setSlice] = state;
  const { items } = slice;
  const scroller = useRef<HTMLElement>(null);
  const [isAtTop, setAtTop] = useState(true);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]?.position ?? index, [items]),
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
    scrollPaddingStart: 3 * ROW_HEIGHT,
    scrollPaddingEnd: 3 * ROW_HEIGHT,
    // `end` holds the rows in view still when others are put above them.
    anchorTo: isAtTop ? 'start' : 'end',
    scrollEndThreshold: -1,
  });

  const { error, retry } = useReadAhead(state, {
    direction: -1,
    inView: virtualizer.range,
    read: async (cursor, edge) => {
      const page = await client.events.list.query({
        query,
        cursor,
        order: edge === 'top' ? 'asc' : 'desc',
        limit: PAGE_SIZE,
      });
      return { items: page.items, next: page.nextCursor };
    },
  });

  useSubscription(
    api.events.tail.subscriptionOptions(
      { query, lastEventId: first.revision },
      {
        enabled: isLive,
        onData: ({ data: { items: changed, gone, gap } }) => {
          if (gap && isAtTop) return onRestart();
          setSlice((now) => {
            // Further down, new rows would push out those being read. They are fetched on the way back up.
            const newest = now.items[0]?.position ?? null;
            const isHeld = !isAtTop && now.top === null && changed.some(({ position }) => position > (newest ?? 0));
            const next = { ...now, top: isHeld ? newest : now.top };
            const fresh = changed.filter(({ position }) => covers(next, position, -1));
            const left = new Set(gone);
            return merged(
              { ...next, items: now.items.filter(({ position }) => !left.has(position)) },
              fresh,
              'top',
              -1,
            );
          });
        },
      },
    ),
  );

  const ids = useMemo(() => items.map(({ id }) => id), [items]);
  useListKeys(ids, selected, onSelect);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new selection scrolls, and new rows do not
  useEffect(() => {
    if (selected && ids.includes(selected)) virtualizer.scrollToIndex(ids.indexOf(selected));
  }, [selected]);

  return (
    <>
      <section
        ref={scroller}
        className={styles.log}
        aria-label="Event log"
        onScroll={({ currentTarget }) => setAtTop(currentTarget.scrollTop < 1)}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ key, index, start }) => {
            const row = items[index];
            return row && <Row key={key} row={row} top={start} isSelected={row.id === selected} onSelect={onSelect} />;
          })}
        </div>
        {items.length === 0 && slice.bottom !== null && !error && <Loading />}
        {items.length === 0 && slice.bottom === null && (
          <Empty icon={SearchX} title="No events match">
            Text matches how words begin, and quoted text whole words. Try fewer terms or a longer period.
          </Empty>
        )}
      </section>
      {slice.top !== null && (
        <Button variant="primary" icon={ArrowUp} className={styles.newest} onClick={onRestart}>
          Newest events
        </Button>
      )}
      {error && (
        <Banner flush tone="danger" actions={<Button onClick={retry}>Try again</Button>}>
          {error.message}
        </Banner>
      )}
    </>
  );
}
