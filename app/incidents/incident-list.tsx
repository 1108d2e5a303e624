import { keepPreviousData, useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { CircleCheck, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Incident } from '../../db/queries/triage';
import type { IncidentState } from '../../db/schema/incidents';
import { api } from '../_ui/api';
import { Button } from '../_ui/button';
import { Checkbox } from '../_ui/form';
import { plural } from '../_ui/format';
import { Scroll, Toolbar } from '../_ui/frame';
import { useHotkeys, useListKeys } from '../_ui/keys';
import { Empty, Loaded } from '../_ui/states';
import { List } from '../_ui/table';
import { Tabs } from '../_ui/tabs';
import { toast } from '../_ui/toast';
import { IncidentRow } from './incident-row';
import styles from './incidents.module.css';
import { NEXT_STATES, STATES } from './looks';
import { TABS, useIncidentsView } from './view';

export function IncidentList(): ReactNode {
  const [{ state, q, outcome, order }, setView] = useIncidentsView();
  const filter = { text: q, fate: outcome === 'any' ? undefined : outcome };
  const list = useInfiniteQuery(
    api.incidents.list.infiniteQueryOptions(
      { ...filter, order, state: state === 'all' ? undefined : state },
      { getNextPageParam: ({ next }) => next, placeholderData: keepPreviousData },
    ),
  );
  const counts = list.data?.pages[0]?.counts;
  const tabs = TABS.map((value) =>
    value === 'all' ? { value, label: 'All' } : { value, label: STATES[value].label, count: counts?.[value] },
  );
  const empty =
    q || filter.fate ? (
      <Empty
        icon={SearchX}
        title="No incident matches"
        actions={<Button onClick={() => setView({ q: null, outcome: null })}>Clear the filters</Button>}
      />
    ) : (
      <Empty icon={CircleCheck} title={state === 'open' ? 'No open incidents' : 'No incidents here'}>
        An incident opens when the guard stops an action, sees one too late, or has to ask the user.
      </Empty>
    );

  return (
    <Tabs label="States" tabs={tabs} value={state} onChange={(state) => setView({ state })}>
      <Loaded query={list} empty={empty} isEmpty={({ pages }) => pages[0]?.incidents.length === 0}>
        {({ pages }) => (
          // An incident that moves between two pages would else be listed twice.
          <Rows
            key={state}
            rows={[...new Map(pages.flatMap((page) => page.incidents).map((row) => [row.id, row])).values()]}
          >
            {list.hasNextPage && (
              <div className={styles.more}>
                <Button onClick={() => list.fetchNextPage()}>Show more</Button>
              </div>
            )}
          </Rows>
        )}
      </Loaded>
    </Tabs>
  );
}

/** The ids to move through. One that triage has taken off the list keeps its place, so that `j` goes on from there. */
function useWalk(ids: number[], selected: number | null): number[] {
  const place = useRef(0);
  const at = selected === null ? -1 : ids.indexOf(selected);
  useEffect(() => {
    if (at >= 0) place.current = at;
  }, [at]);
  return selected === null || at >= 0 ? ids : ids.toSpliced(place.current, 0, selected);
}

function Rows({ rows, children }: { rows: Incident[]; children: ReactNode }): ReactNode {
  const [{ state, incident: selected }, setView] = useIncidentsView();
  const [ticked, setTicked] = useState<ReadonlySet<number>>(new Set());
  const ids = rows.map(({ id }) => id);
  const chosen = rows.filter(({ id }) => ticked.has(id));
  const select = (incident: number | null): void => void setView({ incident, event: null });
  const toggle = (id: number): void =>
    setTicked(new Set(ticked.has(id) ? [...ticked].filter((other) => other !== id) : [...ticked, id]));
  useListKeys(useWalk(ids, selected), selected, select);
  useHotkeys({ x: selected === null ? undefined : () => toggle(selected) });

  const move = useMutation(
    api.incidents.setState.mutationOptions({
      onSuccess: ({ changed }, { state }) => {
        toast(`${plural(changed, 'incident')} marked as ${STATES[state].label.toLowerCase()}`);
        setTicked(new Set());
      },
    }),
  );
  const moves = new Set<IncidentState>(chosen.flatMap((row) => NEXT_STATES[row.state]));

  return (
    <>
      <Toolbar className={styles.bulk}>
        <Checkbox
          label={chosen.length > 0 ? `${chosen.length} selected` : 'Select all'}
          checked={chosen.length > 0 && (chosen.length === rows.length || 'indeterminate')}
          onChange={() => setTicked(new Set(chosen.length > 0 ? [] : ids))}
        />
        <span className="spacer" />
        {[...moves].map((next) => (
          <Button
            key={next}
            variant="ghost"
            disabled={move.isPending}
            onClick={() => move.mutate({ ids: chosen.map(({ id }) => id), state: next })}
          >
            {STATES[next].verb}
          </Button>
        ))}
      </Toolbar>
      <Scroll>
        <List
          label="Incidents"
          rows={rows}
          rowId={({ id }) => String(id)}
          selected={String(selected)}
          onSelect={(id) => select(Number(id))}
        >
          {(row) => (
            <div className={styles.tickable}>
              <Checkbox
                label={`Select incident ${row.id}`}
                hideLabel
                checked={ticked.has(row.id)}
                onChange={() => toggle(row.id)}
              />
              <IncidentRow incident={row} showState={state === 'all'} />
            </div>
          )}
        </List>
        {children}
      </Scroll>
    </>
  );
}
