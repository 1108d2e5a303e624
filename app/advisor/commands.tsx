import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { ArrowLeftRight, Check, CheckCheck, Flame, Tags, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ScoredCommand } from '../../db/queries/advisor';
import type { Label } from '../../db/schema/advisor';
import { formatRisk, isAbove } from '../../proxy/advisor/risk';
import { api } from '../_ui/api';
import { Badge, type Look } from '../_ui/badge';
import { Button, IconButton } from '../_ui/button';
import { baseName, formatCount } from '../_ui/format';
import { Inline } from '../_ui/frame';
import { useHotkeys, useListKeys } from '../_ui/keys';
import { Link } from '../_ui/link';
import { eventHref } from '../_ui/links';
import { Empty, Loaded } from '../_ui/states';
import { List } from '../_ui/table';
import { Tabs } from '../_ui/tabs';
import { Kbd, Revealed, Time } from '../_ui/text';
import { toast } from '../_ui/toast';
import styles from './advisor.module.css';
import { useView } from './state';

const LOOKS: Record<Label, Look & { key: string }> = {
  destructive: { tone: 'danger', icon: Flame, label: 'Destructive', key: 'd' },
  harmless: { tone: 'success', icon: Check, label: 'Harmless', key: 'h' },
};

const idOf = ({ position }: ScoredCommand): string => String(position);

interface RowProps {
  row: ScoredCommand;
  threshold: number;
  isOpen: boolean;
  onLabel: (label: Label | undefined) => void;
}

function Row({ row, threshold, isOpen, onLabel }: RowProps): ReactNode {
  const look = row.label && LOOKS[row.label];
  return (
    <div className={styles.command} data-open={isOpen}>
      <span className={styles.risk} data-tone={isAbove(row.risk, threshold) ? 'danger' : 'neutral'}>
        {formatRisk(row.risk)}
      </span>
      <code className={isOpen ? undefined : 'truncate'}>
        <Revealed text={row.command} />
      </code>
      <span className={styles.marks}>
        {row.runs > 1 && <span className="muted">×{formatCount(row.runs)}</span>}
        {look && (
          <Badge tone={look.tone} icon={look.icon} title={row.labelledBy && `Labelled by ${row.labelledBy}`}>
            {look.label}
          </Badge>
        )}
      </span>
      {isOpen && (
        <Inline className={styles.more} onClick={(event) => event.stopPropagation()}>
          {(['destructive', 'harmless'] as const).map((label) => (
            <Button
              key={label}
              aria-pressed={row.label === label}
              aria-keyshortcuts={LOOKS[label].key}
              onClick={() => onLabel(row.label === label ? undefined : label)}
            >
              {LOOKS[label].label}
              <Kbd>{LOOKS[label].key}</Kbd>
            </Button>
          ))}
          <span className="spacer" />
          <span className="muted" title={row.project ?? undefined}>
            {row.project && <Revealed text={`${baseName(row.project)} · `} />}
            <Time time={row.time} />
          </span>
          <Link href={eventHref(row.event)}>Open event</Link>
        </Inline>
      )}
    </div>
  );
}

interface CommandsProps {
  threshold: number;
  saved: number;
  /** How many runs would change sides, and how many commands have a label. */
  changing: number;
  labelled: number;
}

export function Commands({ threshold, saved, changing, labelled }: CommandsProps): ReactNode {
  const [view, setView] = useView();
  const list = view.list ?? (threshold === saved ? 'unlabelled' : 'changing');
  const query = useInfiniteQuery(
    api.advisor.commands.infiniteQueryOptions(
      { list, threshold, model: view.model ?? undefined },
      { getNextPageParam: ({ next }) => next },
    ),
  );

  // Labels show at once and are saved in order, so that a reviewer can type faster than the server answers.
  const [given, setGiven] = useState<{ row: ScoredCommand; label: Label | undefined }[]>([]);
  const [undoable, setUndoable] = useState<ScoredCommand[]>([]);
  const saving = useMutation(
    api.advisor.label.mutationOptions({
      scope: { id: 'label' },
      onError: (error, { subject }) => {
        toast(error.message, 'danger');
        setGiven((all) => all.filter(({ row }) => row.subject !== subject));
      },
    }),
  );
  const rows = (query.data?.pages ?? [])
    .flatMap((page) => page.rows)
    .map((row) => {
      const mine = given.findLast((each) => each.row.subject === row.subject);
      return mine && mine.label !== row.label ? { ...row, label: mine.label, labelledBy: undefined } : row;
    })
    .filter((row) => list === 'changing' || (list === 'labelled') === Boolean(row.label));

  const selected = rows.find((row) => idOf(row) === view.command) ?? (list === 'unlabelled' ? rows[0] : undefined);
  const select = (command: string | null): void => void setView({ command });
  const apply = (row: ScoredCommand, label: Label | undefined): void => {
    setGiven((all) => [...all, { row, label }]);
    saving.mutate({ subject: row.subject, label: label ?? null });
  };
  const mark = (label: Label | undefined): void => {
    if (!selected) return;
    const at = rows.indexOf(selected);
    apply(selected, label);
    setUndoable((all) => [...all, selected]);
    select(idOf(rows[at + 1] ?? selected));
  };
  const undo = (): void => {
    const last = undoable.at(-1);
    if (!last) return;
    apply(last, last.label);
    setUndoable((all) => all.slice(0, -1));
    select(idOf(last));
  };
  useListKeys(rows.map(idOf), selected && idOf(selected), select);
  useHotkeys({ d: () => mark('destructive'), h: () => mark('harmless'), x: () => mark(undefined), u: undo });

  const empty = {
    changing: (
      <Empty icon={ArrowLeftRight} title="No command changes sides">
        {threshold === saved
          ? 'Move the slider to see what another threshold would have done.'
          : `No recorded score lies between ${saved}% and ${threshold}%.`}
      </Empty>
    ),
    unlabelled: (
      <Empty icon={CheckCheck} title="Nothing to label">
        Commands appear here once the model has rated them.
      </Empty>
    ),
    labelled: (
      <Empty icon={Tags} title="No labels yet">
        Mark commands as destructive or harmless to see misses and false alarms at each step.
      </Empty>
    ),
  }[list];
  const tabs = [
    { value: 'changing', label: 'Would change sides', count: changing },
    { value: 'unlabelled', label: 'To label' },
    { value: 'labelled', label: 'Labelled', count: labelled },
  ] as const;

  return (
    <Tabs
      label="Commands"
      tabs={tabs}
      value={list}
      onChange={(next) => void setView({ list: next, command: null })}
      actions={
        undoable.length > 0 && <IconButton icon={Undo2} label="Undo the last label" shortcut="U" onClick={undo} />
      }
    >
      <Loaded query={query} empty={empty} isEmpty={() => rows.length === 0}>
        {() => (
          <List label="Commands" rows={rows} rowId={idOf} selected={selected && idOf(selected)} onSelect={select}>
            {(row) => <Row row={row} threshold={threshold} isOpen={row === selected} onLabel={mark} />}
          </List>
        )}
      </Loaded>
      {query.hasNextPage && (
        <Button className={styles.showMore} disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Show more
        </Button>
      )}
    </Tabs>
  );
}
