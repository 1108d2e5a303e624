// Text terms. The index finds their words; punctuation, which it does not hold, is checked on what it finds.
import { and, not, or, type SQL, sql } from 'drizzle-orm';
import { type Db, perDatabase } from '../database';
import { events } from '../schema/events';
import { contains } from './conditions';
import type { Term } from './parse';
import { words } from './words';

/** Each word in a match is a reader of the index, which takes a moment to set up. */
const MAX_READERS = 64;
/** Up to this many words with one beginning are named one by one. */
const FEW_WORDS = 12;
/** Sorts after every character that can follow in a word. */
const LAST = '\u{10ffff}';

const WORD = /[\p{L}\p{N}]/u;
const BEGINNING = /[\p{L}\p{M}\p{N}]{3,}$/u;
/** Punctuation at either end is meant, as in `.env` and `c++`. A flag's dashes are indexed, and quotes are not meant. */
const LITERAL = /^(?!--?[a-z])[^\p{L}\p{N}'`\s]|[^\p{L}\p{M}\p{N}'`\s]$/iu;

const firstWordBetween = perDatabase(({ $client }) => {
  $client.exec('create virtual table temp.vocabulary using fts5vocab(main, words, instance)');
  return $client
    .prepare<[string, string], string>('select term from vocabulary where term >= ? and term <= ? limit 1')
    .pluck();
});

/**
 * The indexed words that start so; `*` ends a beginning that stands for many. The index reads a named word only as
 * far as the results go, but all of a beginning's events at once, so the common words are best named.
 */
function completions(db: Db, start: string): string[] {
  const from = (word: string): string | undefined => firstWordBetween(db).get(word, start + LAST);
  const named: string[] = [];
  for (let word = from(start); word && named.length <= FEW_WORDS; word = from(`${word} `)) named.push(word);
  if (named.length <= FEW_WORDS) return named.length > 0 ? named : [start];
  const branches = [start];
  for (let word = from(`${start} `); word; ) {
    const [letter] = word.slice(start.length);
    if (branches.push(`${start}${letter}*`) > MAX_READERS) break;
    word = from(start + letter + LAST);
  }
  return branches;
}

/** An FTS5 expression for the words in their order. Unless `whole`, the last may go on. */
function phraseOf(db: Db, text: string, whole: boolean): string {
  const indexed = words(text).replace(/["*]/g, ' ');
  const [last] = (!whole && BEGINNING.exec(indexed)) || [];
  if (!last) return `"${indexed}"`;
  const head = indexed.slice(0, -last.length);
  // Only the index knows how it folds other letters.
  const endings = /^\w+$/.test(last) ? completions(db, last.toLowerCase()) : undefined;
  const readers = (endings?.length ?? Infinity) * (head.split(/\W+/).length || 1);
  const chosen = endings && (endings.length === 1 || readers <= MAX_READERS) ? endings : [`${last}*`];
  return `(${chosen.map((ending) => `"${head}${ending.replace(/(\*?)$/, '"$1')}`).join(' OR ')})`;
}

/** Whether an event holds the very characters. */
function holds(text: string): SQL {
  const inSummary = contains(events.summary, text);
  // Every record has JSON's own punctuation.
  if (/^[{}[\]:,"]+$/.test(text)) return inSummary;
  const forms = new Set(['NFC', 'NFD'].map((form) => JSON.stringify(text.normalize(form)).slice(1, -1)));
  const inJson = [...forms].map((form) => contains(sql`json`, form));
  return sql`(${inSummary} or exists (select 1 from records where event = ${events.id} and ${or(...inJson)}))`;
}

/** Outside quotes a `*` stands for any text, so the pieces around it are looked for apart. */
function piecesOf({ values: [text = ''], quoted }: Term): string[] {
  const isPattern = !quoted || /[\p{L}\p{N}]\*$/u.test(text);
  return (isPattern ? text.split('*') : [text]).filter((piece) => piece.trim());
}

export interface TextPlan {
  /** FTS5 expressions. */
  required: string[];
  excluded: string[];
  check?: SQL;
}

export function planText(db: Db, terms: Term[]): TextPlan {
  const plan: TextPlan = { required: [], excluded: [] };
  for (const term of terms) {
    const { key, negated, quoted, values } = term;
    const pieces = piecesOf(term);
    const whole = Boolean(quoted) && !values[0]?.endsWith('*');
    const phrases = pieces.filter((piece) => WORD.test(piece)).map((piece) => phraseOf(db, piece, whole));
    const match = phrases.length > 0 && `${key ? `${key} : ` : ''}(${phrases.join(' AND ')})`;
    const literals = pieces.filter((piece) => !WORD.test(piece) || LITERAL.test(piece));
    if (!negated) {
      if (match) plan.required.push(match);
      plan.check = and(plan.check, ...literals.map(holds));
    } else if (match && (key || literals.length === 0)) plan.excluded.push(match);
    else if (pieces.length > 0) plan.check = and(plan.check, not(and(...pieces.map(holds)) as SQL));
  }
  return plan;
}
