// Files whose values are secret, whatever they look like. A record shows their keys only.
import { isSecretFile } from '../policy/secrets';
import { REDACTED, redact } from './redact';
import type { FileDiff } from './schema';

/** A line of base64 may end in equals signs too, and is no key. */
const SETTING =
  /^\s{0,40}(?!(?=[A-Z0-9+/]{0,99}[a-z])[A-Za-z0-9+/]{1,100}=+$)(?:export )?["']?([\w.@/-][\w.:@/-]{0,99}?)["']?[ \t]{0,40}(?:=(?!=)|:[ \t]|:$)(.*)$/;
/** Uses a secret file without showing it, or only looks like one. */
const NOT_SHOWN = /(?:\bsource|(?<!\S)\.|--env-file|--ks|-keystore)[ =]\S+|\b(?:process|meta)\.env\S*|\.key\b/g;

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

/** Withholds the value of every `NAME=value`, though never one that runs a command or names a variable. */
export function withoutValues(text: string): string {
  return text.replace(
    /(?<=^|[\s"'+→]|\\n)([A-Za-z_][\w.]{0,99}(?:=| = )|"[\w.-]{1,100}": ?)(?:"[^"$`\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s"'`$\\;&|<>()]+)/g,
    `$1${REDACTED}`,
  );
}

/** A command without its secrets, those that it puts into a secret file included. */
export function redactCommand(command: string): string {
  return redact(namesSecretFile(command) ? withoutValues(command) : command);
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
