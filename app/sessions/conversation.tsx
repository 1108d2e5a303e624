import { useQuery } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDownToLine } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { LoadedEvent } from '../../db/queries/load';
import type { Session } from '../../db/queries/sessions';
import { useReadAhead } from '../_event/read-ahead';
import { covers, merged, type Slice } from '../_event/slice';
import { isNotable } from '../_event/words';
import { api, client, type Outputs } from '../_ui/api';
import { verdictLook } from '../_ui/badge';
import { Button, IconButton } from '../_ui/button';
import { spellHidden } from '../_ui/hidden';
import { Banner, Loaded } from '../_ui/states';
import log from '../events/events.module.css';
import styles from './conversation.module.css';
import { Entry } from './entry';
import { useHighlight } from './highlight';

type Page = Outputs['sessions']['timeline'];
type Marks = Outputs['sessions']['marks'];

/** Where reading begins: around an event, or at one end. */
type Start = { around: string } | { from: 'start' | 'end' };

const LATEST = 40;
const STRIP_SLOTS = 120;

interface ConversationProps {
  session: Session;
  marks?: Marks;
  /** The text to highlight. */
  found: string;
  current: string | null;
  /** Rises with each jump, so that one to the current event scrolls back to it. */
  jumps: number;
  onCurrent: (id: string | null) => void;
}

const sliceOf = ({ items, previousCursor, nextCursor }: Page): Slice<LoadedEvent> => ({
  items,
  top: previousCursor?.position ?? null,
  bottom: nextCursor?.position ?? null,
});

/** Takes in the session's latest events, unless that would leave a hole before them. */
function withLatest(slice: Slice<LoadedEvent>, { items, previousCursor }: Page): Slice<LoadedEvent> {
  const last = slice.items.at(-1)?.position ?? 0;
  const next = previousCursor && previousCursor.position > last ? { ...slice, bottom: slice.bottom ?? last } : slice;
  return merged(
    next,
    items.filter(({ position }) => covers(next, position, 1)),
    'bottom',
    1,
  );
}

interface TimelineProps extends ConversationProps {
  first: Page;
  start: Start;
  onRestart: (start: Start) => void;
}

function Timeline({ session, first, start, onRestart, found, current, jumps, onCurrent }: TimelineProps): ReactNode {
  const { id, info } = session;
  const state = useState(sliceOf(first));
  const [slice, setSlice] = state;
  const { items } = slice;
  const [flipped, setFlipped] = useState<ReadonlySet<string>>(new Set());
  const onToggle = useCallback((event: string): void => {
    setFlipped((all) => new Set(all.has(event) ? [...all].filter((each) => each !== event) : [...all, event]));
  }, []);

  const scroller = useRef<HTMLDivElement>(null);
  useHighlight(scroller, found);
  const isFollowing = session.live && slice.bottom === null && !current;
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]?.position ?? index, [items]),
    estimateSize: (index) => (isNotable(items[index] ?? {}) ? 260 : 40),
    overscan: 6,
    paddingStart: 8,
    paddingEnd: 24,
    scrollPaddingStart: 64,
    anchorTo: 'end',
    followOnAppend: isFollowing,
    scrollEndThreshold: isFollowing ? 40 : -1,
  });
  const { error, retry } = useReadAhead(state, {
    direction: 1,
    inView: virtualizer.range,
    read: async (position, edge) => {
      const page = await client.sessions.timeline.query({
        id,
        cursor: { position, order: edge === 'top' ? 'desc' : 'asc' },
      });
      return { items: page.items, next: sliceOf(page)[edge] };
    },
  });

  const latest = useQuery(api.sessions.timeline.queryOptions({ id, from: 'end', limit: LATEST }, { gcTime: 0 })).data;
  useEffect(() => {
    if (latest) setSlice((now) => withLatest(now, latest));
  }, [latest]);

  const isFirstShowing = useRef(true);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a jump scrolls, and new events do not
  useLayoutEffect(() => {
    const index = items.findIndex((item) => item.id === current);
    if (index >= 0) virtualizer.scrollToIndex(index, { align: 'start' });
    else if (!isFirstShowing.current && current) onRestart({ around: current });
    else if (isFirstShowing.current && 'from' in start && start.from === 'end') virtualizer.scrollToEnd();
    isFirstShowing.current = false;
  }, [current, jumps]);

  const isFarFromEnd =
    slice.bottom !== null || items.length - (virtualizer.range?.endIndex ?? items.length) > LATEST / 2;
  const toEnd = (): void => {
    onCurrent(null);
    onRestart({ from: 'end' });
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div ref={scroller} className={styles.scroller} tabIndex={0}>
        <div style={{ position: 'relative', height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ key, index, start: top }) => {
            const event = items[index] as LoadedEvent;
            const isCurrent = event.id === current;
            return (
              <div
                key={key}
                ref={virtualizer.measureElement}
                data-index={index}
                className={styles.item}
                style={{ top }}
                aria-current={isCurrent}
              >
                <Entry event={event} info={info} isOpen={isCurrent !== flipped.has(event.id)} onToggle={onToggle} />
              </div>
            );
          })}
        </div>
      </div>
      {isFarFromEnd && (
        <IconButton icon={ArrowDownToLine} label="Go to the end" className={styles.toEnd} onClick={toEnd} />
      )}
      {error && (
        <div className={log.newest}>
          <Banner tone="danger" actions={<Button onClick={retry}>Try again</Button>}>
            {error.message}
          </Banner>
        </div>
      )}
    </>
  );
}

function Strip({ marks: { items, total }, current, onCurrent }: ConversationProps & { marks: Marks }): ReactNode {
  // Marks that would cover each other are drawn once.
  const slots = new Map(items.toReversed().map((mark) => [Math.floor((mark.index / total) * STRIP_SLOTS), mark]));
  return (
    <div className={styles.strip} aria-hidden>
      {[...slots.values()].map((mark) => (
        <button
          key={mark.id}
          type="button"
          tabIndex={-1}
          title={spellHidden(`${verdictLook(mark).label}: ${mark.summary}`)}
          data-tone={verdictLook(mark).tone}
          aria-current={mark.id === current}
          style={{ top: `calc((100% - 12px) * ${(mark.index + 0.5) / total})` }}
          onClick={() => onCurrent(mark.id)}
        />
      ))}
    </div>
  );
}

export function Conversation(props: ConversationProps): ReactNode {
  const { session, marks, current } = props;
  const [{ start, attempt }, setStart] = useState<{ start: Start; attempt: number }>({
    start: current ? { around: current } : { from: session.live ? 'end' : 'start' },
    attempt: 0,
  });
  // Read once: from there on the timeline extends itself.
  const first = useQuery({
    queryKey: ['conversation', session.id, start, attempt],
    queryFn: () => client.sessions.timeline.query({ id: session.id, ...start }),
    staleTime: ({ state }) => (state.data ? 'static' : 0),
    gcTime: 0,
  });
  return (
    <div className={styles.body}>
      <Loaded query={first}>
        {(page) => (
          <Timeline
            key={attempt}
            {...props}
            first={page}
            start={start}
            onRestart={(next) => setStart({ start: next, attempt: attempt + 1 })}
          />
        )}
      </Loaded>
      {marks && marks.items.length > 0 && <Strip {...props} marks={marks} />}
    </div>
  );
}
