// Files whose values are secret, whatever they look like. A record shows their keys only.
import { isSecretFile } from '../policy/secrets';
import { REDACTED, redact } from './redact';
import type { FileDiff } from './schema';

/** A line of base64 may end in equals signs too, and is no key. */
const SETTING =
  /^\s{0,40}(?!(?=[A-Z0-9+/]{0,99}[a-z])[A-Za-z0-9+/]{1,100}=+$)(?:export )?["']?([\w.@/-][\w.:@/-]{0,99}?)["']?[ \t]{0,40}(?:=(?!=)|:[ \t]|:$)(.*)$/;
/** Uses a secret file without showing it, or only looks like one, as `item.key` does unless it is written to. */
const NOT_SHOWN =
  /(?:\bsource|(?<!\S)\.|--env-file|--ks|-keystore)[ =]\S+|\b(?:process|meta)\.env\S*|\.key\b(?<!(?<![=-])> ?\S{1,200})/g;

const LONGEST_PATH = 512;

/** By its name alone. The text may be anything, so only its end is looked at. */
export function isSecretPath(path: string): boolean {
  return /[./_]/.test(path) && isSecretFile(path.slice(-LONGEST_PATH).replace(/^\/?/, '/'));
}

/** Each key with its value. Lines that set nothing, such as the rest of a long value, count with the key above. */
function settingsOf(content: string): Map<string, string> {
  const settings = new Map<string, string>();
  let current: string | undefined;
  for (const line of content.split(/\r?\n/)) {
    if (/^\s*(?:#|$)/.test(line)) continue;
    const [, name, value] = SETTING.exec(line) ?? [];
    current = name ?? current;
    if (current) settings.set(current, `${settings.get(current) ?? ''}${value ?? line}\n`);
  }
  return settings;
}

export function changedKeys(before: string, after: string): NonNullable<FileDiff['keys']> {
  const [old, next] = [settingsOf(before), settingsOf(after)];
  return [...new Set([...old.keys(), ...next.keys()])]
    .filter((name) => old.get(name) !== next.get(name))
    .map((name) => ({ name, change: old.has(name) ? (next.has(name) ? 'changed' : 'removed') : 'added' }));
}

/** Whether a command, a title or a patch names a secret file. */
export function namesSecretFile(text: string): boolean {
  return text
    .replace(NOT_SHOWN, '')
    .split(/[\s"'`<>|;&()=]+/)
    .some(isSecretPath);
}

/** What a tool printed of a secret file: its keys, and any sentence such as an error message. */
export function keysOnly(output: string): string {
  return output.replace(/^([ \t]{0,12}\d{1,9}[→\t:|] ?)?(.+)$/gm, (line, number = '', content: string) => {
    const value = SETTING.exec(content)?.[2];
    if (value !== undefined) return value ? line.slice(0, -value.length) + REDACTED : line;
    return /^(?:```|-----|<\/?\w+>$)|^\S+ \S+ \S/.test(content) && !/=|password/i.test(content)
      ? line
      : number + REDACTED;
  });
}

// Commands that put values into a secret file. What they write is withheld; what they run stays readable.

const ASSIGNMENT =
  /(?<=^|[\s"'+→]|\\n)([A-Za-z_][\w.]{0,99}(?:=| = )|"[\w.-]{1,100}": ?)(?:"[^"$`\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s"'`$\\;&|<>()]+)/g;
const ECHO =
  /(\b(?:echo|printf) )((?:"[^"]{0,8192}"|'[^']{0,8192}'|[^"';&|<>()\n]){1,512})((?:>>?|\| ?tee(?: -a)?) ?\S{1,512})/g;
const WORD = /"([^"]*)"|'([^']*)'|[^\s"']+/g;
const HEREDOC =
  /(?:^\s*`?|[;&] ?|c ["'])(?:sudo )?(?:cat|tee|apply_patch)\b[^|;&#]{0,512}<<-? ?["']?(\w+)["']?(?![^|]{0,512}\| ?(?!tee)\S)/;
const SUBSTITUTION = /(?<=[\s"';])s([/|#@,])(?:\\.|(?!\1)[^\\\n]){0,4096}\1(?:\\.|(?!\1)[^\\\n]){0,4096}\1/g;
/** A patch's sign, indentation and a key, all of which may be shown. */
const KEY = /^[+-]?\s*(?:(?:export )?["']?[\w.-]{1,100}["']? ?(?:=(?![=\s]*$)|: |:$))?/;

/** What runs a command or names a variable is no value, and must not be hidden from a reviewer. */
function withoutValue(line: string): string {
  const [key = ''] = KEY.exec(line) ?? [];
  return key === line || /\$[({]|`/.test(line) || /^["']?\$\w+["']?$/.test(line.slice(key.length))
    ? line
    : key + REDACTED;
}

function withoutEchoed(whole: string, program: string, words: string, target: string): string {
  if (!namesSecretFile(target)) return whole;
  const hidden = words.replace(WORD, (word) => {
    if (/^-[neE]+$/.test(word)) return word;
    const quote = /^["']/.exec(word)?.[0] ?? '';
    const text = word.slice(quote.length, word.length - quote.length);
    return word.endsWith('=')
      ? word
      : quote + text.replace(/(?:(?!\\n).)+|\\n/g, (part) => (part === '\\n' ? part : withoutValue(part))) + quote;
  });
  return program + hidden + target;
}

function withoutHeredocsAndEdits(text: string): string {
  let heredoc: { end: string; isSecret: boolean } | undefined;
  const shown = (line: string): string => {
    if (!heredoc) {
      const end = line.includes('<<') ? HEREDOC.exec(line.slice(0, 4096))?.[1] : undefined;
      if (end) heredoc = { end, isSecret: namesSecretFile(line) };
      const isEdit = /\b(?:sed|perl) /.test(line) && namesSecretFile(line);
      return isEdit ? line.replace(SUBSTITUTION, `s$1${REDACTED}$1${REDACTED}$1`) : line;
    }
    if (line.trim() === heredoc.end) heredoc = undefined;
    else if (/^\*\*\* \w+ File: /.test(line)) heredoc.isSecret = namesSecretFile(line);
    else if (heredoc.isSecret && !/^(?:\*\*\* |@@$)/.test(line)) return withoutValue(line);
    return line;
  };
  return text.split('\n').map(shown).join('\n');
}

/** For text that touches a secret file: withholds each `NAME=value`, and what is echoed, pasted or edited into the file. */
export function withoutValues(text: string): string {
  return withoutHeredocsAndEdits(text).replace(ECHO, withoutEchoed).replace(ASSIGNMENT, `$1${REDACTED}`);
}

/** A command without its secrets, those that it puts into a secret file included. */
export function redactCommand(command: string): string {
  return redact(namesSecretFile(command) ? withoutValues(command) : command);
}
