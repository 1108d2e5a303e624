// The search language, as docs/events.md describes it. Pure, so the browser may import it.
import { UserError } from '../../proxy/errors';
import { DAY, HOUR } from '../event';
import { isKeyOf, KEY_NAMES, keyNamed, SEARCH_KEYS, type SearchKey } from './keys';

const MAX_QUERY_LENGTH = 2000;
const MAX_TERMS = 50;

interface Span {
  start: number;
  end: number;
}

export interface Term extends Span {
  negated: boolean;
  /** Missing for free text. */
  key?: SearchKey;
  /** Any one of them may match. Free text has one. */
  values: string[];
  /** Quoted text is taken as it is, and its last word whole. */
  quoted?: boolean;
}

export class QueryError extends UserError implements Span {
  readonly start: number;
  readonly end: number;

  constructor(
    readonly reason: string,
    { start, end }: Span,
  ) {
    super(`${reason} (column ${start + 1})`, 2);
    this.start = start;
    this.end = end;
  }
}

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: HOUR, d: DAY, w: 7 * DAY };
const DAYS_AGO = ['today', 'yesterday'];

/** Milliseconds since 1970, or NaN. A date or time without a zone is local. */
export function parseTime(text: string, now: number): number {
  const lower = text.toLowerCase();
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(lower) ?? [];
  if (count) return Math.round(now - Number(count) * (UNITS[unit] as number));
  if (DAYS_AGO.includes(lower)) return new Date(now).setHours(-24 * DAYS_AGO.indexOf(lower), 0, 0, 0);
  if (/^\d{12,14}$/.test(text)) return Number(text);
  const [, date, clock = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/i.exec(text) ?? [];
  // Date.parse would roll 30 February over into March.
  if (!date || !new Date(date).toJSON()?.startsWith(date)) return Number.NaN;
  return Date.parse(`${date}T${clock.toUpperCase()}`);
}

const QUOTED = String.raw`["“](?:\\.|[^"”\\])*["”]`;
const WORD = new RegExp(String.raw`(?:${QUOTED}|["“].*|\S)+`, 'gs');
const VALUE = new RegExp(`(?:${QUOTED}|[^,])+`, 'gs');
const ANY_QUOTED = new RegExp(QUOTED, 'gs');
/** `-rf` and `--force` are text to find. `-gradle` is a word to leave out. */
const FLAG = /^-(?:-|$|\d|[a-z]{1,3}(?:$|[=']))/i;
/** It would match so many words that the search would be slow, and tell nothing. */
const SHORT_PREFIX = /(?<![\p{L}\p{N}])[a-z\d]{1,2}\*$/iu;

const unquote = (text: string): string =>
  text.replace(ANY_QUOTED, (quoted) => quoted.slice(1, -1).replace(/\\(["“”\\])/g, '$1'));

/** The value as it must be written in a query. */
export function quote(value: string): string {
  const plain = /^[\p{L}\p{N}./~_][^\s"“”,:\\]*$/u.test(value) && !/^(AND|OR|NOT)$/.test(value);
  return plain ? value : `"${value.replace(/["“”\\]/g, '\\$&')}"`;
}

function valuesOf(key: SearchKey, text: string, negated: boolean, span: Span): string[] {
  const { of, values: allowed } = SEARCH_KEYS[key];
  const values = (of === 'text' || of === 'time' ? [text] : (text.match(VALUE) ?? [])).map(unquote).filter(Boolean);
  if (values.length === 0) throw new QueryError(`${key}: needs a value`, span);
  if (of === 'time' && negated) throw new QueryError('A time cannot be negated: use since: or until:', span);
  for (const value of values) {
    if (of === 'time' && Number.isNaN(parseTime(value, 0))) {
      throw new QueryError(`"${value}" is not a time. Try 15m, 2h, 7d, today or 2026-03-01T09:30`, span);
    }
    if (allowed && value !== '*' && !allowed.includes(value.toLowerCase())) {
      throw new QueryError(`${key}: takes ${allowed.join(', ')}, not "${value}"`, span);
    }
  }
  return values;
}

function termOf(word: string, start: number, afterNot: boolean): Term {
  const span = { start, end: start + word.length };
  if (/["“]/.test(word.replace(ANY_QUOTED, ''))) throw new QueryError('This quote is not closed', span);
  const dash = word.startsWith('-') && !FLAG.test(word);
  const negated = dash !== afterNot;
  const body = dash ? word.slice(1) : word;
  const [, name = '', rest = ''] = /^([a-z]{2,}):(.*)$/is.exec(body) ?? [];
  const key = keyNamed(name);
  const quoted = /["”]$/.test(word);
  if (key) return { ...span, negated, quoted, key, values: valuesOf(key, rest, negated, span) };
  // An address, a host with its port and "Error:" are text.
  if (/^[^/\\:\d]/.test(rest)) {
    const near = KEY_NAMES.find((known) => known.startsWith(name.slice(0, 3).toLowerCase()));
    const advice = near ? `Did you mean ${near}:?` : 'To find it as text, put it in quotes';
    throw new QueryError(`There is no key "${name}". ${advice}`, { start, end: span.end - rest.length });
  }
  return { ...span, negated, quoted, values: [unquote(body)] };
}

/** Throws a `QueryError` that says where. */
export function parseQuery(query: string): Term[] {
  if (query.length > MAX_QUERY_LENGTH) {
    throw new QueryError(`A query is at most ${MAX_QUERY_LENGTH} characters`, {
      start: MAX_QUERY_LENGTH,
      end: query.length,
    });
  }
  const star = [...query.matchAll(/\*/g)][MAX_TERMS]?.index;
  if (star) throw new QueryError(`A query has at most ${MAX_TERMS} stars`, { start: star, end: star + 1 });
  const terms: Term[] = [];
  let not: Span | undefined;
  for (const { 0: word, index: start } of query.matchAll(WORD)) {
    const span = { start, end: start + word.length };
    if (word === 'OR') throw new QueryError('There is no OR: list the values, as in decision:ask,deny', span);
    if (terms.length === MAX_TERMS) throw new QueryError(`A query has at most ${MAX_TERMS} terms`, span);
    if (word === 'NOT') not = not ? undefined : span;
    else if (word !== 'AND') {
      const term = termOf(word, start, not !== undefined);
      if ((!term.key || isKeyOf(term.key, 'text')) && SHORT_PREFIX.test(term.values.join())) {
        throw new QueryError('A * needs at least three letters before it', span);
      }
      terms.push({ ...term, start: not?.start ?? start });
      not = undefined;
    }
  }
  if (not) throw new QueryError('NOT needs something after it', not);
  return terms;
}

export function formatTerm({ negated, key, values }: Omit<Term, keyof Span>): string {
  const written = values
    .map((value) => (isKeyOf(key, 'time') && /^[\w:.+-]+$/.test(value) ? value : quote(value)))
    .join();
  if (key) return `${negated ? '-' : ''}${key}:${written}`;
  if (!negated) return written;
  return FLAG.test(`-${written}`) ? `-"${written}"` : `-${written}`;
}

export interface Completion extends Span {
  /** Set where a value is being typed. If `options` is then empty, `events.values` knows those that occur. */
  key?: SearchKey;
  typed: string;
  /** Each replaces the text from `start` to `end`. */
  options: { text: string; help?: string }[];
}

/** What may be typed at the caret. It works on a query that does not parse yet. */
export function completeQuery(query: string, caret: number): Completion {
  const { 0: word = '', index = caret } =
    [...query.matchAll(WORD)].find((found) => found.index <= caret && caret <= found.index + found[0].length) ?? {};
  const end = index + word.length;
  const [, name = '', value] = /^-?([^:]*)(?::(?:[^"]*,)?(.*))?$/s.exec(query.slice(index, caret)) ?? [];
  const key = value === undefined ? undefined : keyNamed(name);
  const start = caret - (value ?? name).length;
  const typed = (value ?? name).replace(/^"/, '');
  const suggested = isKeyOf(key, 'time')
    ? ['15m', '1h', '24h', '7d', '30d', ...DAYS_AGO]
    : key && SEARCH_KEYS[key].values;
  const options =
    value === undefined
      ? KEY_NAMES.map((known) => ({ text: `${known}:`, help: SEARCH_KEYS[known].help }))
      : (suggested ?? []).map((text) => ({ text }));
  return { start, end, key, typed, options: options.filter(({ text }) => text.startsWith(typed.toLowerCase())) };
}
