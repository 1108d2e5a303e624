import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';

export const TABS = ['open', 'acknowledged', 'resolved', 'false-alarm', 'all'] as const;

const VIEW = {
  state: parseAsStringLiteral(TABS).withDefault('open'),
  q: parseAsString.withDefault(''),
  outcome: parseAsStringLiteral(['any', 'observed', 'prevented', 'approved']).withDefault('any'),
  order: parseAsStringLiteral(['latest', 'frequent', 'urgent']).withDefault('latest'),
  incident: parseAsInteger,
  /** Which of the incident's events is told. Without it, the latest. */
  event: parseAsString,
};

export const useIncidentsView = () => useQueryStates(VIEW);
