// Redaction for structured values, such as a tool's input, where a key or a flag may be all that marks a secret.
import { REDACTED, redact, redactPart, redactWithin } from './redact';
import { isLiteral, isSecretName } from './secret-patterns';

const MAX_DEPTH = 24;
const LONGEST_NAME = 256;
const NOT_RECORDED = '[… not recorded …]';
/** Every value under these keys is withheld, whatever its own name. */
const HOLDS_SECRETS = /^(?:env|headers|secrets|credentials)$/i;

/** A program's arguments. Each is read after those before it, as in `--token abc`. */
export function redactWords(words: string[], limit: number): string[] {
  return words.map((word, index) => {
    if (word.length > limit) return redactWithin(word, limit);
    const before = words.slice(Math.max(0, index - 8), index).map((each) => `${each.slice(0, LONGEST_NAME)} `);
    const line = before.join('') + word;
    const redacted = redactPart(line, line.length - word.length, line.length);
    const isWholeValue = redacted.startsWith(REDACTED) && words[index - 1]?.startsWith('-');
    return isWholeValue ? REDACTED : redacted;
  });
}

/** A copy without secrets, of about `limit` characters at most. `prepare` sees each string first. */
export function redactValue(value: unknown, limit: number, prepare?: (text: string, key: string) => string): unknown {
  let left = limit;

  function copyText(text: string, key: string, withhold: boolean): string {
    const isSecret = (withhold || isSecretName(key)) && isLiteral(text);
    const copy = isSecret ? REDACTED : redactWithin(prepare?.(text, key) ?? text, Math.max(left, LONGEST_NAME));
    left -= copy.length;
    return copy;
  }

  function copyList(list: unknown[], key: string, withhold: boolean, depth: number): unknown[] {
    const copies: unknown[] = [];
    for (const item of list) {
      if (left <= 0) return [...copies, NOT_RECORDED];
      copies.push(copy(item, key, withhold, depth + 1));
    }
    return copies.every((item) => typeof item === 'string') ? redactWords(copies, limit) : copies;
  }

  function copyObject(object: object, withhold: boolean, depth: number): object {
    // ACP lists variables and headers as { name, value }.
    const label = 'name' in object && 'value' in object && typeof object.name === 'string' ? object.name : undefined;
    const entries: [string, unknown][] = [];
    for (const [key, item] of Object.entries(object)) {
      if (left <= 0) return Object.fromEntries([...entries, ['…', NOT_RECORDED]]);
      const name = redact(key.slice(0, LONGEST_NAME));
      left -= name.length;
      const hidden = (withhold && !(label && key === 'name')) || (HOLDS_SECRETS.test(key) && typeof item === 'object');
      entries.push([name, copy(item, label && key === 'value' ? label : key, hidden, depth + 1)]);
    }
    return Object.fromEntries(entries);
  }

  function copy(item: unknown, key: string, withhold: boolean, depth: number): unknown {
    left -= 4;
    if (typeof item === 'string') return copyText(item, key, withhold);
    if (typeof item === 'number' && /pass(?:word|wd)$/i.test(key)) return REDACTED;
    if (typeof item !== 'object' || item === null) return item;
    if (depth >= MAX_DEPTH) return NOT_RECORDED;
    return Array.isArray(item) ? copyList(item, key, withhold, depth) : copyObject(item, withhold, depth);
  }

  return copy(value, '', false, 0);
}
