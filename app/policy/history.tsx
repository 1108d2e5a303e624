import { useInfiniteQuery, useMutation, useQuery } from '@tanstack/react-query';
import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PolicyChange } from '../../db/schema/policy';
import { api, type Outputs } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { Button } from '../_ui/button';
import { Inline, Scroll } from '../_ui/frame';
import { Link } from '../_ui/link';
import { eventHref } from '../_ui/links';
import { Dialog } from '../_ui/overlay';
import { Loaded } from '../_ui/states';
import { List } from '../_ui/table';
import { Code, Revealed, Time } from '../_ui/text';
import { SAVING, useEditor, usePolicyView } from './editor';
import styles from './policy.module.css';

type Version = Outputs['policy']['history']['versions'][number];

export function History(): ReactNode {
  const { version: current } = usePolicyView();
  const { readOnly } = useEditor();
  const [wanted, setWanted] = useState<number>();
  const history = useInfiniteQuery(
    api.policy.history.infiniteQueryOptions({}, { getNextPageParam: ({ next }) => next }),
  );
  return (
    <Loaded query={history}>
      {({ pages }) => (
        <Scroll>
          <List
            label="Versions"
            rows={pages.flatMap(({ versions }) => versions)}
            rowId={({ version }) => String(version)}
          >
            {(row) => (
              <div className={styles.entry}>
                <Byline {...row} />
                {row.version === current && <Badge tone="info">In force</Badge>}
                {row.version !== current && !readOnly && (
                  <Button
                    variant="ghost"
                    icon={Undo2}
                    aria-label={`Revert to version ${row.version}`}
                    onClick={() => setWanted(row.version)}
                  >
                    Revert
                  </Button>
                )}
                <Changes changes={row.changes} otherwise={row.event ? 'Comments or layout only.' : 'The defaults.'} />
              </div>
            )}
          </List>
          {history.hasNextPage && (
            <p className={styles.purpose}>
              <Button onClick={() => history.fetchNextPage()}>Show older</Button>
            </p>
          )}
          {wanted !== undefined && <RevertDialog to={wanted} onClose={() => setWanted(undefined)} />}
        </Scroll>
      )}
    </Loaded>
  );
}

function Byline({ version, author, note, time, event }: Version): ReactNode {
  const how = author.endsWith('.json') ? `edited in ${author}` : `by ${author}`;
  return (
    <Inline>
      <strong>Version {version}</strong>
      <span className="muted">
        <Revealed text={[event ? how : 'at the first start', note].filter(Boolean).join(' · ')} /> ·{' '}
        {event ? (
          <Link href={eventHref(event)} className={styles.underlined}>
            <Time time={time} />
          </Link>
        ) : (
          <Time time={time} />
        )}
      </span>
    </Inline>
  );
}

function Value({ json, as: Mark }: { json?: string; as: 'ins' | 'del' }): ReactNode {
  if (json === undefined) return <span className="muted">unset</span>;
  return (
    <Mark>
      <Code text={json} />
    </Mark>
  );
}

function Changes({ changes, otherwise }: { changes: PolicyChange[]; otherwise: string }): ReactNode {
  if (changes.length === 0) return <p className={`${styles.changes} muted`}>{otherwise}</p>;
  return (
    <dl className={styles.changes}>
      {changes.map(({ key, item, from, to }) => (
        <div key={`${key} ${from} ${to}`}>
          <dt>
            <Code text={key} />
          </dt>
          {item ? (
            <dd>
              <span className="muted">{to ? 'added' : 'removed'}</span>{' '}
              <Value json={to ?? from} as={to ? 'ins' : 'del'} />
            </dd>
          ) : (
            <dd>
              <Value json={from} as="del" /> <span className="muted">→</span> <Value json={to} as="ins" />
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}

function RevertDialog({ to, onClose }: { to: number; onClose: () => void }): ReactNode {
  const { version: base } = usePolicyView();
  const preview = useQuery(api.policy.revertChanges.queryOptions({ to }));
  const revert = useMutation(api.policy.revert.mutationOptions(SAVING));
  return (
    <Dialog
      open
      onOpenChange={onClose}
      width={600}
      title={`Revert to version ${to}?`}
      description="Every change since then is undone. The history keeps them."
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" onClick={() => revert.mutate({ to, base }, { onSuccess: onClose })}>
            Revert
          </Button>
        </>
      }
    >
      <Loaded query={preview}>{(changes) => <Changes changes={changes} otherwise="No setting changes." />}</Loaded>
    </Dialog>
  );
}
