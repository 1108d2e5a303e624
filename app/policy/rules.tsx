import { useQuery } from '@tanstack/react-query';
import { Lock, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { SearchInput, Segmented } from '../_ui/form';
import { formatCount } from '../_ui/format';
import { Scroll, Toolbar } from '../_ui/frame';
import { useListKeys } from '../_ui/keys';
import { Link } from '../_ui/link';
import { Split } from '../_ui/split';
import { Empty } from '../_ui/states';
import { type Column, Table } from '../_ui/table';
import { CATALOGUE, type Listed } from './catalogue';
import { DECISIONS } from './controls';
import { usePolicyView } from './editor';
import styles from './policy.module.css';
import { hitsHref, RuleDetail, WithCode } from './rule-detail';
import { usePolicyUrl } from './view';

const SORTS = [
  { value: 'family', label: 'By family' },
  { value: 'hits', label: 'By hits' },
] as const;

function Decision({ rule: { id, decision, locked, setOn } }: { rule: Listed }): ReactNode {
  const chosen = usePolicyView().policy.rules[id];
  if (setOn) return <span className="muted">As listed</span>;
  const current = locked ? decision : (chosen ?? decision);
  return (
    <span className={styles.ruling}>
      {DECISIONS.find(({ value }) => value === current)?.label}
      {locked && <Lock role="img" aria-label="Locked" />}
      {current !== decision && <span className={styles.changed}>edited</span>}
    </span>
  );
}

export function Rules(): ReactNode {
  const [{ q, sort, rule: selected }, setUrl] = usePolicyUrl();
  const usage = useQuery(api.policy.usage.queryOptions()).data;
  const hitsOf = (id: string): number => usage?.hits.find(({ rule }) => rule === id)?.hits ?? 0;
  const words = q.toLowerCase().split(/\s+/);
  const matching = CATALOGUE.filter(({ id, family, summary, examples }) => {
    const text = [id, family, summary, ...examples.stops].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const rules = sort === 'hits' ? matching.toSorted((a, b) => hitsOf(b.id) - hitsOf(a.id)) : matching;
  const groupOf = ({ family }: Listed): string => (sort === 'hits' ? 'All rules' : family);
  const select = (rule: string | null): void => void setUrl({ rule });
  useListKeys(
    rules.map(({ id }) => id),
    selected,
    select,
  );

  const columnsOf = (title: string): Column<Listed>[] => [
    {
      id: 'rule',
      header: <strong className={styles.family}>{title}</strong>,
      cell: ({ id, summary }) => (
        <span className={styles.rule}>
          <code className="truncate">{id}</code>
          <span className="muted truncate">
            <WithCode text={summary} />
          </span>
        </span>
      ),
    },
    {
      id: 'hits',
      header: 'Hits',
      width: 60,
      align: 'end',
      cell: ({ id }) =>
        hitsOf(id) > 0 ? (
          <Link href={hitsHref(id)} onClick={(event) => event.stopPropagation()}>
            {formatCount(hitsOf(id))}
          </Link>
        ) : (
          <span className="muted">–</span>
        ),
    },
    { id: 'decision', header: 'Decision', width: 124, cell: (rule) => <Decision rule={rule} /> },
  ];

  const list = (
    <>
      <Toolbar>
        <SearchInput
          label="Filter rules"
          className="spacer"
          value={q}
          onChange={({ target }) => setUrl({ q: target.value })}
        />
        <Segmented label="Order" options={SORTS} value={sort} onChange={(sort) => setUrl({ sort })} />
      </Toolbar>
      {rules.length === 0 ? (
        <Empty icon={SearchX} title="No rule matches">
          To see which rule decides on a command, try it in the box above.
        </Empty>
      ) : (
        <Scroll>
          {[...new Set(rules.map(groupOf))].map((title) => (
            <Table
              key={title}
              label={title}
              columns={columnsOf(title)}
              rows={rules.filter((rule) => groupOf(rule) === title)}
              rowId={({ id }) => id}
              selected={selected}
              onSelect={select}
            />
          ))}
        </Scroll>
      )}
    </>
  );
  return (
    <Split
      name="rules"
      initial={58}
      list={list}
      detail={selected && <RuleDetail id={selected} hits={hitsOf(selected)} />}
    />
  );
}
