'use client';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { ArrowDown, ArrowUp, ArrowUpDown, SearchX } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { ImportButton } from '../_ide/import-logs';
import { OrWelcome } from '../_overview/welcome';
import { api } from '../_ui/api';
import { Button, IconButton } from '../_ui/button';
import { SearchInput, Select } from '../_ui/form';
import { plural } from '../_ui/format';
import { Page } from '../_ui/frame';
import { useListKeys } from '../_ui/keys';
import { Menu, MenuItem } from '../_ui/overlay';
import { useSettled } from '../_ui/settled';
import { Split } from '../_ui/split';
import { Empty, Loaded } from '../_ui/states';
import { useIsAdmin } from '../_ui/status';
import { List, Table } from '../_ui/table';
import { useWidth } from '../_ui/width';
import { COLUMNS, SessionCard, SORTS } from './columns';
import { SessionView } from './session';
import styles from './sessions.module.css';

const FILTERS = [
  { value: 'all', label: 'All sessions' },
  { value: 'live', label: 'Live' },
  { value: 'prevented', label: 'With blocks' },
  { value: 'observed', label: 'Something got through' },
  { value: 'weak', label: 'Weak coverage' },
] as const;

const PARAMS = {
  q: parseAsString.withDefault(''),
  only: parseAsStringLiteral(FILTERS.map(({ value }) => value)).withDefault('all'),
  sort: parseAsStringLiteral(SORTS).withDefault('lastAt'),
  order: parseAsStringLiteral(['asc', 'desc']).withDefault('desc'),
  session: parseAsString,
  event: parseAsString,
  find: parseAsString,
};

const TEXT_SORTS = ['title', 'person', 'project', 'agent', 'ide'];
const NARROWEST_TABLE = 640;

export default function Sessions(): ReactNode {
  const [{ q, only, sort, order, session }, setParams] = useQueryStates(PARAMS);
  const isAdmin = useIsAdmin();
  const [frame, width] = useWidth();
  const list = useInfiniteQuery(
    api.sessions.list.infiniteQueryOptions(
      { text: useSettled(q), only: only === 'all' ? undefined : only, sort, order },
      { getNextPageParam: (page) => page.nextCursor, placeholderData: keepPreviousData },
    ),
  );
  // A session that moves between two pages while they are read comes twice.
  const rows = [...new Map(list.data?.pages.flatMap(({ items }) => items).map((row) => [row.id, row])).values()];
  const total = list.data?.pages[0]?.total;

  const select = (id: string | null): void =>
    void setParams({ session: id, event: null, find: null }, { history: session && id ? 'replace' : 'push' });
  useListKeys(
    rows.map(({ id }) => id),
    session,
    select,
  );
  const onSort = (column: string): void => {
    const isAscending = column === sort ? order === 'desc' : TEXT_SORTS.includes(column);
    setParams({ sort: PARAMS.sort.parse(column), order: isAscending ? 'asc' : 'desc' });
  };

  const hasCards = width > 0 && width < NARROWEST_TABLE;
  const toolbar = (
    <>
      <SearchInput
        label="Filter sessions"
        className={styles.filter}
        maxLength={200}
        value={q}
        onChange={({ target }) => setParams({ q: target.value })}
      />
      <Select label="Show" options={FILTERS} value={only} onChange={(value) => setParams({ only: value })} />
      <span className="muted spacer" role="status">
        {total !== undefined && plural(total, 'session')}
      </span>
      {hasCards && (
        <Menu trigger={<IconButton icon={ArrowUpDown} label="Sort" />}>
          {COLUMNS.filter(({ sortable }) => sortable).map(({ id, header }) => (
            <MenuItem key={id} onSelect={() => onSort(id)}>
              <span className="spacer">{header}</span>
              {id === sort && (order === 'asc' ? <ArrowUp /> : <ArrowDown />)}
            </MenuItem>
          ))}
        </Menu>
      )}
      {isAdmin && <ImportButton />}
    </>
  );
  const common = {
    label: 'Sessions',
    rows,
    rowId: ({ id }: { id: string }) => id,
    selected: session,
    onSelect: select,
  };
  const none = (
    <Empty
      icon={SearchX}
      title="No sessions match"
      actions={<Button onClick={() => setParams({ q: null, only: null })}>Clear the filters</Button>}
    />
  );
  const listPane = (
    <div ref={frame}>
      <Loaded query={list} empty={none} isEmpty={() => rows.length === 0}>
        {() =>
          hasCards ? (
            <List {...common}>{(row) => <SessionCard session={row} />}</List>
          ) : (
            <Table {...common} columns={COLUMNS} sort={{ by: sort, descending: order === 'desc' }} onSort={onSort} />
          )
        }
      </Loaded>
      {list.hasNextPage && (
        <Button className={styles.more} disabled={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
          Show more
        </Button>
      )}
    </div>
  );
  return (
    <Page title="Sessions" toolbar={toolbar} hasDetail={Boolean(session)}>
      <OrWelcome unless={Boolean(session)}>
        <Split
          name="sessions"
          initial={27}
          list={listPane}
          detail={session && <SessionView key={session} id={session} onClose={() => select(null)} />}
        />
      </OrWelcome>
    </Page>
  );
}
