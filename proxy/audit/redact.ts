// Takes secrets out of text: those known by their shape, and those known by their value.
import { findSecretShapes, isLiteral, isSecretName, type Span } from './secret-patterns';

export const REDACTED = '[redacted]';

/** A secret that crosses a cut is still found if it is no longer than this. */
const MARGIN = 16_384;
const SHORTEST_CONCEALED = 6;
/** Everyone knows these, and they are everyday words in commands. */
const STOCK_PASSWORD = /^(?:password|secret|postgres|android|example|testing|development)$/;
/** A word, a path, a number, an address without credentials, a media type. */
const PLAIN_SETTING = /^(?:[a-z]{1,11}$|[~.]?\/|[A-Z]:\\|[\d.:]+$|https?:\/\/[^@?]*$|[\w-]+\/[\w.-]{1,20}$)/;
/** Completes the start of any token, of a JWT and of a password in an address. */
const ANY_CONTINUATION = `${'X7'.repeat(16)}.${'X7'.repeat(8)}.${'X7'.repeat(8)}@h`;

const concealed = new Set<string>();
let knowsEnvironment = false;

/**
 * From now on the value is redacted wherever it stands. Given the name of the variable or header that holds it,
 * a plain setting such as a path or `production` stays readable.
 */
export function conceal(value: string, name?: string): void {
  const secret = value.trim().replace(/^(?:bearer|basic|token) +/i, '');
  if (secret.length < SHORTEST_CONCEALED || !isLiteral(secret)) return;
  if (name !== undefined && isPlainSetting(secret, name)) return;
  concealed.add(secret).add(JSON.stringify(secret).slice(1, -1));
}

function isPlainSetting(value: string, name: string): boolean {
  return (isSecretName(name) ? STOCK_PASSWORD : PLAIN_SETTING).test(value);
}

function concealedValues(): Set<string> {
  if (!knowsEnvironment) {
    knowsEnvironment = true;
    for (const [name, value] of Object.entries(process.env)) if (value && isSecretName(name)) conceal(value, name);
  }
  return concealed;
}

function findSecrets(text: string): Span[] {
  if (text.length < SHORTEST_CONCEALED) return [];
  const spans = findSecretShapes(text);
  for (const value of concealedValues()) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
      spans.push([at, at + value.length]);
    }
  }
  return spans.sort(([a], [b]) => a - b);
}

/** The text from `from` to `to` without its secrets, including those that only the text around it gives away. */
export function redactPart(text: string, from: number, to: number): string {
  const offset = Math.max(0, from - MARGIN);
  let result = '';
  let done = from;
  for (const span of findSecrets(text.slice(offset, to + MARGIN))) {
    const [start, end] = [span[0] + offset, span[1] + offset];
    if (end <= done || start >= to) continue;
    if (start > done || result === '') result += text.slice(done, Math.max(done, start)) + REDACTED;
    done = end;
  }
  return result + text.slice(done, Math.max(done, to));
}

export function redact(text: string): string {
  return redactPart(text, 0, text.length);
}

/** Moves a cut that would fall inside a surrogate pair. */
export function wholeCharacters(text: string, cut: number): number {
  return (text.charCodeAt(cut - 1) & 0xfc00) === 0xd800 ? cut - 1 : cut;
}

/** Redacts, and keeps only the start and the end of a long text. */
export function redactWithin(text: string, limit: number): string {
  if (text.length <= limit) return redact(text);
  const head = wholeCharacters(text, Math.floor(limit * 0.75));
  const tail = wholeCharacters(text, text.length - (limit - head));
  const gap = `\n[… ${tail - head} characters not recorded …]\n`;
  return redactPart(text, 0, head) + gap + redactPart(text, tail, text.length);
}

/** How much of a text that is still arriving can be let out: all but an end that may grow into a secret. */
export function settledLength(text: string): number {
  const offset = Math.max(0, text.length - MARGIN);
  const tail = text.slice(offset);
  let settled = tail.length;
  for (const [start, end] of findSecretShapes(tail + ANY_CONTINUATION)) {
    if (end > tail.length) settled = Math.min(settled, start);
  }
  for (const value of concealedValues()) {
    const opening = value.slice(0, 3);
    let at = tail.indexOf(opening, tail.length - value.length + 1);
    while (at >= 0 && !value.startsWith(tail.slice(at))) at = tail.indexOf(opening, at + 1);
    if (at >= 0) settled = Math.min(settled, at);
  }
  return wholeCharacters(text, offset + settled);
}
