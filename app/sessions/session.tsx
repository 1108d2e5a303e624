import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronDown, ChevronUp, Link2, Logs, SearchX, X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { parseAsString, parseAsStringLiteral, useQueryState } from 'nuqs';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Session } from '../../db/queries/sessions';
import { quote } from '../../db/search/parse';
import { Layers } from '../_event/layers';
import { Origin } from '../_event/origin';
import { OpenInIde } from '../_ide/open-in-ide';
import { api } from '../_ui/api';
import { Button, IconButton } from '../_ui/button';
import { SearchInput } from '../_ui/form';
import { formatNumber, plural } from '../_ui/format';
import { useHotkeys } from '../_ui/keys';
import { searchHref, sessionHref } from '../_ui/links';
import { useSettled } from '../_ui/settled';
import { Banner, Empty, Loaded } from '../_ui/states';
import { Tabs } from '../_ui/tabs';
import { CopyButton } from '../_ui/text';
import pane from '../events/detail.module.css';
import { termOf } from '../events/terms';
import { LiveMark, titleOf } from './columns';
import { Conversation } from './conversation';
import { Network } from './network';
import styles from './sessions.module.css';

const TABS = [
  { value: 'conversation', label: 'Conversation' },
  { value: 'network', label: 'Network' },
] as const;

interface Stops {
  items: { id: string }[];
  capped: boolean;
}

interface StepperProps {
  noun: 'block' | 'match';
  stops: Stops;
  current: string | null;
  step: (by: 1 | -1) => void;
}

function Stepper({ noun, stops: { items, capped }, current, step }: StepperProps): ReactNode {
  const at = items.findIndex(({ id }) => id === current);
  const all = plural(items.length, noun, noun === 'match' ? 'matches' : undefined).replace(' ', capped ? '+ ' : ' ');
  const keys = noun === 'block' ? ['p', 'n'] : ['Shift Enter', 'Enter'];
  return (
    <div className={styles.stepper}>
      <span role="status">{at < 0 ? all : `${formatNumber(at + 1)} of ${all}`}</span>
      <IconButton
        icon={ChevronUp}
        label={`Previous ${noun}`}
        shortcut={keys[0]}
        disabled={items.length === 0}
        onClick={() => step(-1)}
      />
      <IconButton
        icon={ChevronDown}
        label={`Next ${noun}`}
        shortcut={keys[1]}
        disabled={items.length === 0}
        onClick={() => step(1)}
      />
    </div>
  );
}

function SessionTabs({ session }: { session: Session }): ReactNode {
  const { id } = session;
  const [tab, setTab] = useQueryState(
    'tab',
    parseAsStringLiteral(['conversation', 'network']).withDefault('conversation'),
  );
  const [current, setEvent] = useQueryState('event');
  const [jumps, setJumps] = useState(0);
  const setCurrent = (event: string | null): void => {
    setEvent(event);
    setJumps(jumps + 1);
  };
  const [typed, setTyped] = useQueryState('find', parseAsString.withDefault(''));
  const text = useSettled(typed.trim());
  const marks = useQuery(api.sessions.marks.queryOptions({ id })).data;
  const found = useQuery(
    api.sessions.find.queryOptions(
      { id, query: quote(`${text}*`) },
      { enabled: text !== '', placeholderData: keepPreviousData },
    ),
  );
  const matches = text ? found.data : undefined;

  const stepper =
    (stops?: Stops) =>
    (by: 1 | -1): void => {
      const items = stops?.items ?? [];
      const at = items.findIndex((item) => item.id === current);
      const next = at < 0 ? items.at(by > 0 ? 0 : -1) : items.at((at + by) % items.length);
      if (next) setCurrent(next.id);
    };
  useHotkeys({ n: () => stepper(marks)(1), p: () => stepper(marks)(-1) });

  // A new search goes to its first match. One that came in a link stays where the link points.
  const searched = useRef(current ? text : '');
  const onFound = useEffectEvent(() => {
    if (searched.current !== text && matches?.items[0]) setCurrent(matches.items[0].id);
    searched.current = text;
  });
  const answered = found.isSuccess && !found.isPlaceholderData && text;
  useEffect(() => {
    if (answered) onFound();
  }, [answered]);

  const actions = tab === 'conversation' && (
    <>
      <SearchInput
        label="Find in session"
        className={styles.find}
        maxLength={200}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && stepper(matches)(shiftKey ? -1 : 1)}
      />
      {matches ? (
        <Stepper noun="match" stops={matches} current={current} step={stepper(matches)} />
      ) : (
        marks && <Stepper noun="block" stops={marks} current={current} step={stepper(marks)} />
      )}
    </>
  );
  return (
    <Tabs label="Views of the session" tabs={TABS} value={tab} onChange={setTab} actions={actions}>
      {tab === 'network' ? (
        <Network session={session} />
      ) : (
        <Conversation
          session={session}
          marks={marks}
          found={text}
          current={current}
          jumps={jumps}
          onCurrent={setCurrent}
        />
      )}
    </Tabs>
  );
}

export function SessionView({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const router = useRouter();
  const query = useQuery(api.sessions.get.queryOptions({ id }));
  if (query.error?.data?.code === 'NOT_FOUND') {
    return (
      <Empty
        icon={SearchX}
        title="This session is not here"
        actions={<Button onClick={onClose}>Show all sessions</Button>}
      >
        It was removed, or belongs to another server.
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {(session) => (
        <section className={pane.detail} aria-label="Session">
          <div className={pane.header}>
            <div className={styles.line}>
              <h2>{titleOf(session)}</h2>
              <LiveMark session={session} />
            </div>
            <span className={pane.tools}>
              {session.project && <OpenInIde {...session.info} path={session.project} />}
              <IconButton
                icon={Logs}
                label="Show its events"
                onClick={() => router.push(searchHref(termOf('session', id)))}
              />
              <CopyButton icon={Link2} label="Copy the link" text={location.origin + sessionHref(id)} />
              <IconButton icon={X} label="Close" shortcut="Esc" onClick={onClose} />
            </span>
            <Origin info={session.info} time={session.startedAt} />
            <Layers named coverage={session.info.coverage} />
            {session.coverage === 'weak' && (
              <div className={styles.weak}>
                <Banner tone="warning">
                  Weak coverage: without a running hook, the guard can stop only what this agent asks the IDE for.
                </Banner>
              </div>
            )}
          </div>
          <SessionTabs session={session} />
        </section>
      )}
    </Loaded>
  );
}
