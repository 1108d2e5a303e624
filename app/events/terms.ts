// Reading and changing a query, for the controls that stand beside the search box.
import type { SearchKey } from '../../db/search/keys';
import { formatTerm, parseQuery, QueryError, type Term } from '../../db/search/parse';

export function faultOf(query: string): QueryError | undefined {
  try {
    parseQuery(query);
    return undefined;
  } catch (error) {
    if (error instanceof QueryError) return error;
    throw error;
  }
}

const termsOf = (query: string): Term[] => (faultOf(query) ? [] : parseQuery(query));

export const valuesIn = (query: string, key: SearchKey, negated = false): string[] =>
  termsOf(query).flatMap((term) => (term.key === key && term.negated === negated ? term.values : []));

/** Gives a key just these values, and leaves the rest of the query as it was typed. */
export function withValues(query: string, key: SearchKey, values: string[], negated = false): string {
  const kept = termsOf(query).filter((term) => term.key !== key || term.negated !== negated);
  const added = values.length > 0 ? [formatTerm({ key, values, negated })] : [];
  return [...kept.map(({ start, end }) => query.slice(start, end)), ...added].join(' ');
}

/** Includes or excludes a value, or takes that back. */
export function toggled(query: string, key: SearchKey, value: string, negated: boolean): string {
  const others = (side: boolean): string[] => valuesIn(query, key, side).filter((each) => each !== value);
  const values = valuesIn(query, key, negated).includes(value) ? others(negated) : [...others(negated), value];
  return withValues(withValues(query, key, others(!negated), !negated), key, values, negated);
}

const isoOf = (time: number): string => new Date(time).toISOString().replace(/(:00)?\.000/, '');

export const withPeriod = (query: string, since?: string, until?: string): string =>
  withValues(withValues(query, 'since', since ? [since] : []), 'until', until ? [until] : []);

export const withRange = (query: string, from: number, to: number): string => withPeriod(query, isoOf(from), isoOf(to));

export const termOf = (key: SearchKey, value: string): string => formatTerm({ negated: false, key, values: [value] });
