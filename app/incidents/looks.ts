import { BellOff, CircleCheck, CircleDot, CircleDotDashed } from 'lucide-react';
import type { Incident, LogEntry } from '../../db/queries/triage';
import type { Fate, IncidentState } from '../../db/schema/incidents';
import type { Look } from '../_ui/badge';
import { pathInside, shortPath } from '../_ui/format';

/** `verb` is the action that leads to the state, and `key` its shortcut. */
export const STATES: Record<IncidentState, Look & { verb: string; key: string }> = {
  open: { tone: 'info', icon: CircleDot, label: 'Open', verb: 'Reopen', key: 'o' },
  acknowledged: { tone: 'neutral', icon: CircleDotDashed, label: 'Acknowledged', verb: 'Acknowledge', key: 'a' },
  resolved: { tone: 'success', icon: CircleCheck, label: 'Resolved', verb: 'Resolve', key: 'r' },
  'false-alarm': { tone: 'neutral', icon: BellOff, label: 'False alarm', verb: 'False alarm', key: 'f' },
};

export const NEXT_STATES: Record<IncidentState, IncidentState[]> = {
  open: ['acknowledged', 'resolved', 'false-alarm'],
  acknowledged: ['resolved', 'false-alarm', 'open'],
  resolved: ['open', 'false-alarm'],
  'false-alarm': ['open'],
};

/** What happened to its actions, the gravest first. */
export const fatesOf = (incident: Incident): Fate[] =>
  (['observed', 'prevented', 'approved'] as const).filter((fate) => incident[fate] > 0);

/** A command says more than the branch or table that it is aimed at, but a file is known by its path. */
export function titleOf({ target, summary, kind, project, home, count }: Incident): string {
  const isKnownByTarget = kind === 'command' ? count > 1 && pathInside(target, project) : target;
  return isKnownByTarget ? shortPath(target, { project, home }) : summary;
}

export const incidentHref = (id: number): string => `/incidents?incident=${id}`;

export function describeEntry({ kind, state, text }: LogEntry): string {
  if (kind === 'opened') return 'First seen';
  if (kind === 'reopened') return 'Reopened, since it happened again';
  if (kind === 'note') return 'wrote';
  if (kind === 'allowed') return text ?? '';
  const deeds = { open: 'reopened it', acknowledged: 'acknowledged it', resolved: 'resolved it' };
  return state === 'false-alarm' ? 'marked it as a false alarm' : deeds[state ?? 'open'];
}
