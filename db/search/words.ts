// What the text index holds for an event. Searches pass through the same `words`, so the two always agree.
import type { AuditEvent } from '../event';

/** A private-use character. The tokenizer takes it for a letter, and no text may bring its own. */
const MARK = '\ue000';

export const ANY_TAG = `${MARK}a`;
export const sessionTag = (session: number): string => `${MARK}s${session}`;
export const shapeTag = (shape: number): string => `${MARK}k${shape}`;

const INDEXED_LENGTH = 256 * 1024;
const UNSPACED = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;

/**
 * Readies text for SQLite's word tokenizer. A flag's dashes become a word, so `--force` is not the word "force".
 * Each Korean, Chinese or Japanese character becomes a word, so a phrase finds 파일 in 설정파일을.
 */
export function words(text: string): string {
  const spaced = /[^\t-~]/.test(text)
    ? text.normalize('NFC').replaceAll(MARK, ' ').replaceAll('\0', ' ').replace(UNSPACED, ' $& ')
    : text;
  return spaced.replace(/(?<![\w-])--?(?=[a-z])/gi, ` ${MARK} `);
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
  const text = [...new Set(parts)].join('\n').slice(0, INDEXED_LENGTH);
  const humps = new Set<string | undefined>();
  for (const [, hump] of text.matchAll(HUMP)) if (humps.add(hump).size === MAX_HUMPS) break;
  return [words(text), ...humps].join('\n');
}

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
    ...(action && action.kind !== 'write' ? strings({ ...action, kind: 0, command: 0, path: 0, cwd: 0 }) : []),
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
