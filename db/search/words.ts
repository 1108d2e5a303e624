// What the text index holds for an event. Searches pass through the same `words`, so the two always agree.
import type { AuditEvent } from '../event';

/** A private-use character. The tokenizer takes it for a letter, and no text may bring its own. */
const MARK = '\ue000';

export const ANY_TAG = `${MARK}a`;
export const sessionTag = (session: number): string => `${MARK}s${session}`;
export const shapeTag = (shape: number): string => `${MARK}k${shape}`;

const INDEXED_LENGTH = 256 * 1024;
const NOT_ASCII = /[^\t-~]/;
const RESERVED = /[\0\ue000]/g;
/** Those, and the blocks of Hangul, kana and Han. Ranges are much quicker than script properties. */
const FOREIGN = /[\0\ue000\u1100-\u11ff\u3005-\u9fff\uac00-\ud7ff\uf900-\ufaff\uff66-\uffdc\u{20000}-\u{3ffff}]+/gu;
const DASHES = /(?<![\w-])--?(?=[a-z])/gi;

/**
 * Readies text for SQLite's word tokenizer. A flag's dashes become a word, so `--force` is not the word "force".
 * Each Korean, Chinese or Japanese character becomes a word, so a phrase finds 파일 in 설정파일을.
 */
export function words(text: string): string {
  const spaced = NOT_ASCII.test(text)
    ? text.normalize('NFC').replace(FOREIGN, (run) => ` ${[...run.replace(RESERVED, '')].join(' ')} `)
    : text;
  return spaced.includes('-') ? spaced.replace(DASHES, ` ${MARK} `) : spaced;
}

/** The strings in a tool's input. */
function strings(value: unknown): string[] {
  const values = [value];
  for (const each of values)
    if (each && typeof each === 'object') for (const inner of Object.values(each)) values.push(inner);
  return values.filter((each) => typeof each === 'string');
}

/** From each capital inside a name to its end, and the next word of a path: `ViewModel.kt` and `Model.kt`. */
const HUMP = /(?:[a-z\d](?=[A-Z][A-Za-z]{2})|[A-Z](?=[A-Z][a-z]{2}))(?=(\w{1,48}(?:[./]\w{1,48})?))/g;
/** Encoded data has a capital every few letters. */
const MAX_HUMPS = 500;

function column(parts: (string | undefined)[]): string {
  let whole = '';
  for (const part of parts.length > 1 ? new Set(parts) : parts) if (part) whole += `${part}\n`;
  if (!whole) return '';
  const text = whole.slice(0, INDEXED_LENGTH);
  const humps = new Set<string | undefined>();
  HUMP.lastIndex = 0;
  for (let found = HUMP.exec(text); found && humps.size < MAX_HUMPS; found = HUMP.exec(text)) humps.add(found[1]);
  return humps.size > 0 ? `${words(text)} ${[...humps].join(' ')}` : words(text);
}

/** The kinds of action that are no more than their command, paths and diffs. */
const IN_COLUMNS = new Set(['command', 'read', 'write']);

/** The index's columns: command, path, and all other text. */
export function indexedText(event: AuditEvent): [command: string, path: string, text: string] {
  const { action, verdict, tool, effects = [], entries = [] } = event;
  const changes = action?.kind === 'write' ? action.changes : [];
  const command = action?.kind === 'command' ? action.command : undefined;
  const path = action && 'path' in action ? action.path : undefined;
  const paths = [
    path,
    verdict?.target,
    ...changes.flatMap(({ path, to }) => [path, to]),
    ...effects.map(({ target }) => target),
  ];
  const text = [
    event.text ?? (command || path || changes.length > 0 ? undefined : event.summary),
    ...(action && !IN_COLUMNS.has(action.kind) ? strings({ ...action, kind: 0, path: 0 }) : []),
    ...(verdict && verdict.rule !== 'default' ? [verdict.rule, verdict.reason] : []),
    event.opinion?.error,
    tool?.title,
    ...entries.map(({ text }) => text),
    ...changes.flatMap(({ patch, after, keys = [] }) => [patch ?? after, ...keys.map(({ name }) => name)]),
    ...(changes.length > 0 ? [] : strings(tool?.input)),
    tool?.output,
  ];
  return [column([command]), column(paths), column(text.filter((part) => part !== command && part !== path))];
}
