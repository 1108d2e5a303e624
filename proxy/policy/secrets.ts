// Which files are secrets. Pure, so that redaction can use it too.
import { nameOf } from './paths';
import { PLACES } from './places';

const ENV_FILE = /^(?:\.env(?:[._-].+)?|.+\.env)$/i;
const TEMPLATE = /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults|schema)(?:[._-]|$)/i;
const PUBLIC = /\.(?:pub|md|[cm]?[jt]sx?|py|go|rs|kt|java)$|^(?:known_hosts.*|authorized_keys|debug\.keystore)$/i;
const HOME = /^(?:\/root|(?:[a-z]:)?\/(?:home|Users)\/[^/]+)(?=\/)/i;
const SECRET_NAME =
  /pass(?:word|wd|phrase)?$|pwd|secret|token|credentials?$|_auth$|(?:api|access|private|signing|[._-])key$/i;
const PLACEHOLDER = /^(?:["']?\$|["']{2}|<|true\b|false\b)/;

function isSecretByName(path: string): boolean {
  const name = nameOf(path);
  if (PUBLIC.test(name) || TEMPLATE.test(name) || path.endsWith('/.ssh/config')) return false;
  if (ENV_FILE.test(name) || PLACES.credentials.has(path.replace(HOME, '~'))) return true;
  return PLACES.secrets.has(path);
}

function holdsSecret(content: string): boolean {
  if (/<(?:password|passphrase)>[^<$]/.test(content)) return true;
  return content.split('\n').some((line) => {
    const [, key, value] =
      /^\s{0,40}"?([^\s#!="]{1,200})"?\s{0,40}[=:]\s{0,40}(\S.*)/.exec(line.replace(/^export /, '')) ?? [];
    return key && value && SECRET_NAME.test(key.replace(/(?<=[a-z])Key$/, '_key')) && !PLACEHOLDER.test(value);
  });
}

/** Whether only the content can tell: a properties file may hold a password, a `.pem` only a certificate. */
export function dependsOnContent(path: string): boolean {
  const name = nameOf(path);
  return /\.pem$/i.test(name) || (PLACES.mayHoldSecrets.has(path) && !TEMPLATE.test(name) && !isSecretByName(path));
}

/** Whether a file is a secret, by its name. Given the content too, it also knows properties files that hold passwords. */
export function isSecretFile(file: string, content?: string): boolean {
  const path = file.replaceAll('\\', '/');
  if (content === undefined || !dependsOnContent(path)) return isSecretByName(path);
  if (!/\.pem$/i.test(path)) return holdsSecret(content);
  return content.includes('PRIVATE KEY') || !/BEGIN (?:CERTIFICATE|PUBLIC KEY)/.test(content);
}
