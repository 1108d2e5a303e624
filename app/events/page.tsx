'use client';
import { useMutation } from '@tanstack/react-query';
import { Download, ListFilter, Pause, Play } from 'lucide-react';
import { parseAsBoolean, parseAsString, useQueryState } from 'nuqs';
import { type ReactNode, useCallback } from 'react';
import { PeriodSelect } from '../_event/activity';
import { OrWelcome } from '../_overview/welcome';
import { request } from '../_ui/api';
import { Button, IconButton } from '../_ui/button';
import { download } from '../_ui/download';
import { Page } from '../_ui/frame';
import { useHotkeys } from '../_ui/keys';
import { Menu, MenuItem } from '../_ui/overlay';
import { Split } from '../_ui/split';
import { Banner } from '../_ui/states';
import { EventDetail } from './detail';
import styles from './events.module.css';
import { Facets } from './facets';
import { QueryBox } from './query-box';
import { Results } from './results';
import { faultOf, valuesIn, withPeriod } from './terms';

function ExportMenu({ query }: { query: string }): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: async (format: 'jsonl' | 'csv') => {
      const response = await request(`/export?${new URLSearchParams({ format, query })}`);
      if (!response.ok) throw new Error(await response.text());
      download(`events.${format}`, await response.blob());
    },
  });
  return (
    <Menu trigger={<IconButton icon={Download} label="Export" disabled={isPending} />}>
      <MenuItem onSelect={() => mutate('jsonl')}>Export as JSON Lines</MenuItem>
      <MenuItem onSelect={() => mutate('csv')}>Export as CSV</MenuItem>
    </Menu>
  );
}

export default function Events(): ReactNode {
  const [query, setQuery] = useQueryState('q', parseAsString.withDefault('').withOptions({ history: 'push' }));
  const [selected, setSelected] = useQueryState('event');
  // Going back closes the detail, and does not replay each step through the log.
  const history = selected ? 'replace' : 'push';
  const select = useCallback((id: string | null) => void setSelected(id, { history }), [history, setSelected]);
  const [isLive, setLive] = useQueryState('live', parseAsBoolean.withDefault(true));
  const [facets, setFacets] = useQueryState('facets', parseAsBoolean);
  useHotkeys({ l: () => setLive(!isLive) });

  const fault = faultOf(query);
  const hasFacets = facets ?? (!selected && window.innerWidth >= 860);
  const period = valuesIn(query, 'until').length > 0 ? 'custom' : (valuesIn(query, 'since')[0] ?? 'all');

  const toolbar = (
    <>
      <QueryBox query={query} isInvalid={Boolean(fault)} onSubmit={setQuery} />
      <PeriodSelect
        value={period}
        onChange={(since) => setQuery(withPeriod(query, since === 'all' ? undefined : since))}
      />
      <Button icon={isLive ? Pause : Play} className={styles.pause} onClick={() => setLive(!isLive)}>
        {isLive ? 'Pause' : 'Resume'}
      </Button>
      <IconButton icon={ListFilter} label="Facets" aria-pressed={hasFacets} onClick={() => setFacets(!hasFacets)} />
      <ExportMenu query={query} />
    </>
  );
  const list = fault ? (
    <Banner flush tone="danger">
      <p>{fault.message}</p>
      <code className={styles.fault}>
        {query.slice(0, fault.start)}
        <mark>{query.slice(fault.start, fault.end)}</mark>
        {query.slice(fault.end)}
      </code>
    </Banner>
  ) : (
    <div className={styles.body}>
      {hasFacets && <Facets query={query} onChange={setQuery} />}
      <Results query={query} onQuery={setQuery} isLive={isLive} selected={selected} onSelect={select} />
    </div>
  );
  return (
    <Page title="Events" toolbar={toolbar} hasDetail={Boolean(selected)}>
      <OrWelcome unless={Boolean(selected || query)}>
        <Split
          name="events"
          initial={38}
          list={list}
          detail={selected && <EventDetail id={selected} onSelect={select} />}
        />
      </OrWelcome>
    </Page>
  );
}
