// Keeps incidents in step with the events, inside the transactions that store and delete those.
import { eq, inArray, sql } from 'drizzle-orm';
import { type Db, perDatabase } from '../database';
import type { AuditEvent } from '../event';
import { FATES, type Fate, type IncidentState, incidents, occurrences } from '../schema/incidents';
import { noteExceptionUse } from './policy';
import type { EventChange } from './store';

/** The states in which an incident still needs someone. */
export const UNRESOLVED: IncidentState[] = ['open', 'acknowledged'];

const statements = perDatabase((db) => {
  const prepare = <Row>(text: string) => db.$client.prepare<unknown[], Row>(text);
  return {
    find: prepare<{ id: number; state: IncidentState }>(
      'select id, state from incidents where rule = ? and target = ? and project = ? and sample = ?',
    ),
    open: prepare(
      "insert into incidents (rule, target, project, sample, first, last, state) values (?, ?, ?, ?, ?, ?, 'open')",
    ),
    reopen: prepare("update incidents set state = 'open' where id = ?"),
    log: prepare('insert into incident_log (incident, time, kind) values (?, ?, ?)'),
    occurrence: prepare<{ incident: number; fate: Fate; rule: string; target: string }>(
      'select incident, fate, rule, target from occurrences join incidents on id = incident where event = ?',
    ),
    add: prepare('insert into occurrences (event, incident, fate) values (?, ?, ?)'),
    remove: prepare('delete from occurrences where event = ?'),
    count: prepare(
      `update incidents set ${FATES.map((fate) => `${fate} = ${fate} + @by * (@fate = '${fate}')`)},
         first = coalesce((select min(event) from occurrences where incident = @incident), first),
         last = coalesce((select max(event) from occurrences where incident = @incident), last)
       where id = @incident`,
    ),
    dropIfEmpty: prepare('delete from incidents where id = ? and prevented + observed + approved = 0'),
  };
});
type Statements = ReturnType<typeof statements>;

/** Nothing for an action that no rule objected to, that waits or was cancelled, or a guess. */
function fateOf({ verdict, outcome }: AuditEvent): Fate | undefined {
  if (!verdict || verdict.unknown || verdict.rule === 'cancelled' || outcome === 'pending') return undefined;
  if (outcome === 'observed') return 'observed';
  if (verdict.decision === 'allow') return undefined;
  return outcome === 'prevented' ? 'prevented' : 'approved';
}

const targetOf = ({ verdict }: AuditEvent): string => verdict?.target ?? '';

function incidentFor(run: Statements, { event, session }: EventChange, known: number | undefined): number {
  const group = [event.rule, targetOf(event), session.project ?? '', Number(session.source === 'sample')];
  const incident = run.find.get(group);
  if (!incident) {
    const id = Number(run.open.run(group, event.position, event.position).lastInsertRowid);
    run.log.run(id, event.time, 'opened');
    return id;
  }
  // More news of an event that it already holds is no recurrence, unless the news is that it got through.
  if (incident.state === 'resolved' && (incident.id !== known || event.outcome === 'observed')) {
    run.reopen.run(incident.id);
    run.log.run(incident.id, event.time, 'reopened');
  }
  return incident.id;
}

/** Runs inside the store's transaction, with each action that it made or changed. */
export function trackIncidents(db: Db, actions: EventChange[]): void {
  const run = statements(db);
  for (const change of actions) {
    const { event, session, isNew } = change;
    if (event.verdict?.exception && session.source !== 'import')
      noteExceptionUse(db, event.verdict.exception, event.time);
    const fate = fateOf(event);
    const before = isNew ? undefined : run.occurrence.get(event.position);
    if (before && before.fate === fate && before.rule === event.rule && before.target === targetOf(event)) continue;
    if (before) {
      run.remove.run(event.position);
      run.count.run({ ...before, by: -1 });
    }
    if (fate) {
      const incident = incidentFor(run, change, before?.incident);
      run.add.run(event.position, incident, fate);
      run.count.run({ incident, fate, by: 1 });
    }
    if (before) run.dropIfEmpty.run(before.incident);
  }
}

/** The positions of the events that unresolved incidents rest on. Retention spares their sessions. */
export function openEvidence(db: Db): number[] {
  return db
    .select({ event: occurrences.event })
    .from(incidents)
    .innerJoin(occurrences, eq(occurrences.incident, incidents.id))
    .where(inArray(incidents.state, UNRESOLVED))
    .values()
    .map(([event]) => event as number);
}

/** Runs inside the transaction that deleted events. Incidents that lost only some are counted again. */
export function dropEmptyIncidents(db: Db): void {
  const own = sql.raw('from occurrences where incident = incidents.id');
  const counts = sql.raw(FATES.map((fate) => `total(fate = '${fate}')`).join());
  db.run(sql`delete from incidents where not exists (select 1 ${own})`);
  db.run(
    sql`update incidents set (${sql.raw(FATES.join())}, first, last) = (select ${counts}, min(event), max(event) ${own})
        where prevented + observed + approved <> (select count(*) ${own})`,
  );
}
