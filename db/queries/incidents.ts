// Keeps incidents in step with the events, inside the transactions that store and delete those.
import { eq, inArray, sql } from 'drizzle-orm';
import { type Db, perDatabase } from '../database';
import type { AuditEvent } from '../event';
import { FATES, type Fate, type IncidentState, incidents, occurrences } from '../schema/incidents';
import { noteExceptionUse } from './policy';
import type { EventChange } from './store';

/** The states in which an incident still needs someone. */
const UNRESOLVED: IncidentState[] = ['open', 'acknowledged'];

type Occurrence = Omit<typeof occurrences.$inferSelect, 'event'> & { rule: string; target: string };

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
    occurrence: prepare<Occurrence>(
      'select incident, fate, times, rule, target from occurrences join incidents on id = incident where event = ?',
    ),
    add: prepare('insert into occurrences (event, incident, fate, times) values (?, ?, ?, ?)'),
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
const timesOf = ({ count }: AuditEvent): number => count ?? 1;

function incidentFor(run: Statements, { event, session }: EventChange, before: Occurrence | undefined): number {
  const group = [event.rule, targetOf(event), session.project ?? '', Number(session.source === 'sample')];
  const incident = run.find.get(group);
  if (!incident) {
    const id = Number(run.open.run(group, event.position, event.position).lastInsertRowid);
    run.log.run(id, event.time, 'opened');
    return id;
  }
  // A late answer about an event that it already holds is no recurrence. News that the action got through is.
  const isNews = before?.incident !== incident.id || timesOf(event) > before.times || event.outcome === 'observed';
  if (incident.state === 'resolved' && isNews) {
    run.reopen.run(incident.id);
    run.log.run(incident.id, before ? session.lastAt : event.time, 'reopened');
  }
  return incident.id;
}

function isUnchanged({ fate, rule, target, times }: Occurrence, event: AuditEvent): boolean {
  return fate === fateOf(event) && rule === event.rule && target === targetOf(event) && times === timesOf(event);
}

/** Runs inside the store's transaction, with each action that it made or changed. */
export function trackIncidents(db: Db, actions: EventChange[]): void {
  const run = statements(db);
  for (const change of actions) {
    const { event, session, isNew } = change;
    const exception = session.source !== 'import' && event.verdict?.exception;
    if (exception) noteExceptionUse(db, exception, event.time);
    const before = isNew ? undefined : run.occurrence.get(event.position);
    if (before && isUnchanged(before, event)) continue;
    if (before) {
      run.remove.run(event.position);
      run.count.run({ ...before, by: -1 });
    }
    const fate = fateOf(event);
    if (fate) {
      const incident = incidentFor(run, change, before);
      run.add.run(event.position, incident, fate, timesOf(event));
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
