// Everything about one incident: its events, the story of one of them, and its history.
import type { Db } from '../../db/database';
import { contextOf } from '../../db/queries/events';
import { loadEvents, loadRows, positionOf } from '../../db/queries/load';
import { findIncident, incidentOf, logOf, occurrencesOf, sessionAt } from '../../db/queries/triage';
import { redact } from '../../proxy/audit/redact';
import { found } from '../trpc';

const LISTED_EVENTS = 50;
const NEXT_STEPS = 6;

function storyOf(db: Db, position: number) {
  const event = found(loadEvents(db, [position])[0], 'event');
  const { info } = found(sessionAt(db, position), 'session');
  const { prompt, after } = contextOf(db, position);
  const end = after.findIndex(({ type }) => type === 'prompt' || type === 'session-end');
  const next = (end < 0 ? after : after.slice(0, end)).filter(({ type }) => type !== 'plan').slice(0, NEXT_STEPS);
  return { prompt, event, next, place: { project: info.project, home: info.home }, ide: info.ide };
}

/** Tells of the given event if it is one of the incident's, and else of the latest. */
export function dossierOf(db: Db, id: number, event?: string) {
  const incident = found(findIncident(db, id), 'incident');
  const wanted = event === undefined ? undefined : positionOf(db, event);
  return {
    incident,
    story: storyOf(db, wanted !== undefined && incidentOf(db, wanted)?.id === id ? wanted : incident.last),
    occurrences: loadRows(db, occurrencesOf(db, id, LISTED_EVENTS)),
    log: logOf(db, id),
  };
}
type Dossier = ReturnType<typeof dossierOf>;

/** For readers outside: redacted again by today's patterns, and without the path of anyone's home folder. */
export function forOutsiders(dossier: Dossier): Dossier {
  const { home = '' } = dossier.story.place;
  const homePattern = home.length > 1 && new RegExp(`${home.replace(/[^\w]/g, '\\$&')}(?![\\w-])`, 'g');
  return JSON.parse(JSON.stringify(dossier), (_key, value: unknown) =>
    typeof value === 'string' ? redact(homePattern ? value.replace(homePattern, '~') : value) : value,
  );
}
