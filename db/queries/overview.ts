import type { Db } from '../database';
import { formatTerm } from '../search/parse';
import { planQuery } from '../search/plan';
import { Counts, top } from './counts';

const TOP = 8;

/** The numbers of a period. Each comes with the query that lists its events. */
export function overview(db: Db, since: string | undefined) {
  const period = since ? formatTerm({ negated: false, key: 'since', values: [since] }) : '';
  const query = (terms: string): string => `${terms} ${period}`.trim();
  const counts = new Counts(db, planQuery(db, period));
  const sessions = counts.sessions().filter(({ source }) => source !== 'server');
  const weak = sessions.filter(({ coverage }) => coverage === 'weak');
  const figure = (key: 'type' | 'outcome' | 'decision' | 'advisor', value: string) => ({
    count: counts.total((shape) => shape[key] === value),
    query: query(`${key}:${value}`),
  });
  const ranked = (key: 'rule' | 'agent' | 'project', values: ReturnType<typeof top>, terms: string = '') =>
    values.slice(0, TOP).map((entry) => ({
      ...entry,
      query: query(`${formatTerm({ negated: false, key, values: [entry.value] })}${terms}`),
    }));
  const objections = counts.shapes.filter(({ decision }) => decision !== 'allow');
  return {
    capped: counts.capped,
    sessions: sessions.length,
    events: { count: counts.total(), query: period },
    actions: figure('type', 'action'),
    allowed: figure('outcome', 'allowed'),
    pending: figure('outcome', 'pending'),
    prevented: figure('outcome', 'prevented'),
    observed: figure('outcome', 'observed'),
    asked: figure('decision', 'ask'),
    advisorFailures: figure('advisor', 'failed'),
    weakSessions: { count: weak.length, query: query('coverage:weak') },
    rules: ranked('rule', top(objections, 'rule'), ' decision:ask,deny'),
    agents: ranked('agent', top(sessions, 'agent')),
    projects: ranked('project', top(sessions, 'project')),
  };
}
