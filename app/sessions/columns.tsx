import type { ReactNode } from 'react';
import type { Session } from '../../db/queries/sessions';
import { Layers } from '../_event/layers';
import { SourceBadge } from '../_event/origin';
import { agentLabel } from '../_event/words';
import { Badge, VERDICTS } from '../_ui/badge';
import { baseName, formatCount, formatDuration } from '../_ui/format';
import type { Column } from '../_ui/table';
import { Time } from '../_ui/text';
import styles from './sessions.module.css';

export const SORTS = ['title', 'person', 'project', 'agent', 'ide', 'prevented', 'duration', 'lastAt'] as const;

export const titleOf = ({ title, source }: Session): string =>
  title ?? (source === 'exec' ? 'Commands run with exec' : 'Untitled session');

export function LiveMark({ session }: { session: Session }): ReactNode {
  return (
    session.live && (
      <Badge tone="success">
        <span className={styles.pulse} />
        Live
      </Badge>
    )
  );
}

function Counts({
  session,
  outcomes,
}: {
  session: Session;
  outcomes: ('prevented' | 'observed' | 'pending' | 'allowed')[];
}): ReactNode {
  return (
    <span className={styles.counts}>
      {outcomes
        .filter((outcome) => session[outcome] > 0)
        .map((outcome) => {
          const { tone, icon, label } = VERDICTS[outcome];
          return (
            <Badge key={outcome} tone={tone} icon={icon} title={label}>
              {formatCount(session[outcome])}
              <span className="visually-hidden"> {label}</span>
            </Badge>
          );
        })}
    </span>
  );
}

const column = (
  id: (typeof SORTS)[number],
  header: string,
  cell: Column<Session>['cell'],
  more: Partial<Column<Session>> = {},
): Column<Session> => ({
  id,
  header,
  cell,
  sortable: true,
  ...more,
});

export const COLUMNS: Column<Session>[] = [
  column('title', 'Session', (session) => (
    <span className={styles.line}>
      <span className="truncate">{titleOf(session)}</span>
      <LiveMark session={session} />
      <SourceBadge source={session.source} />
    </span>
  )),
  column(
    'prevented',
    'Verdicts',
    (session) => <Counts session={session} outcomes={['prevented', 'observed', 'pending', 'allowed']} />,
    { width: 148 },
  ),
  column('person', 'Person', ({ person }) => person, { width: 108, hideBelow: 920 }),
  column('project', 'Project', ({ project }) => baseName(project ?? ''), { width: 132 }),
  column('agent', 'Agent', ({ agent }) => agent && agentLabel(agent), { width: 120, hideBelow: 800 }),
  column('ide', 'IDE', ({ ide }) => <span title={ide ?? undefined}>{ide?.replace(/ v?\d\S*$/, '')}</span>, {
    width: 116,
    hideBelow: 1200,
  }),
  {
    id: 'layers',
    header: 'Layers',
    cell: ({ info }) => <Layers coverage={info.coverage} />,
    width: 100,
    hideBelow: 1040,
  },
  column('duration', 'Duration', ({ startedAt, lastAt }) => formatDuration(lastAt - startedAt), {
    width: 80,
    align: 'end',
    hideBelow: 1040,
  }),
  column('lastAt', 'Last active', ({ lastAt }) => <Time time={lastAt} />, { width: 108, align: 'end' }),
];

/** A session in two lines, where the table has no room. */
export function SessionCard({ session }: { session: Session }): ReactNode {
  const { person, project, agent, lastAt } = session;
  return (
    <>
      <div className={styles.line}>
        <span className="truncate spacer">{titleOf(session)}</span>
        <LiveMark session={session} />
        <Counts session={session} outcomes={['prevented', 'observed', 'pending']} />
      </div>
      <div className={`${styles.line} ${styles.second}`}>
        <span className="truncate spacer">
          {[person, project && baseName(project), agent && agentLabel(agent)].filter(Boolean).join(' · ')}
        </span>
        <Time time={lastAt} />
      </div>
    </>
  );
}
