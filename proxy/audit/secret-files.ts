// Files whose values are secret, whatever they look like. A record shows their keys only.
import { REDACTED } from './redact';
import type { FileDiff } from './schema';
import { isLiteral, isSecretName } from './secret-patterns';

const SECRET_FILE =
  /(?:^|[\\/])(?:\.env(?:rc|\.[\w.-]+)?|[\w.-]+\.(?:env|pem|key|p8|p12|pfx|jks|keystore|tfvars)|id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|dev\.vars)|\.?credentials(?:\.json|\.toml)?|secrets?\.(?:json|ya?ml|toml|properties)|(?:keystore|key|signing)\.properties)$/i;
const TEMPLATE = /\.(?:example|sample|template|dist)$/i;
const SETTING =
  /^\s{0,40}(?:export )?["']?([\w.@/-][\w.:@/-]{0,99}?)["']?[ \t]{0,40}(?:=(?!=|$)|:[ \t]|:$|(?<=[A-Z_]{2})=$)(.*)$/;

export function isSecretPath(path: string): boolean {
  const end = path.slice(-200);
  return SECRET_FILE.test(end) && !TEMPLATE.test(end);
}

/** A properties file is secret only if it holds a password or a key. */
export function isSecretFile(path: string, contents: string[]): boolean {
  if (isSecretPath(path)) return true;
  const holdsSecret = ([name, value]: [string, string]): boolean => isSecretName(name) && isLiteral(value.trim());
  return /\.properties$/i.test(path) && contents.some((content) => [...settingsOf(content)].some(holdsSecret));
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
  return text.split(/[\s"'`<>|;&()=]+/).some(isSecretPath);
}

/** Withholds the value of every `NAME=value`, though never one that runs a command or names a variable. */
export function withoutValues(text: string): string {
  return text.replace(
    /(?<=^|[\s"'+→]|\\n)([A-Za-z_][\w.]{0,99}(?:=| = )|"[\w.-]{1,100}": ?)(?:"[^"$`\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s"'`$\\;&|<>()]+)/g,
    `$1${REDACTED}`,
  );
}
