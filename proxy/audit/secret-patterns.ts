// What secrets look like. Each pattern starts at a fixed word and bounds whatever it may have to give back,
// so that a scan takes linear time on any text.

export type Span = [start: number, end: number];

interface SecretPattern {
  /** The secret is the group `secret`, which must end the match; or else the whole match. */
  pattern: RegExp;
  accept?: (secret: string, match: RegExpExecArray) => boolean;
}

const VENDOR_TOKENS = [
  /acpg_[\w-]{16,}/,
  /gh[pousr]_[A-Za-z0-9]{16,}/,
  /github_pat_\w{20,}/,
  /gl(?:pat|rt|dt|ptt|cbt)-[\w-]{16,}/,
  /sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}/,
  /sk-(?=[\w-]{0,40}[A-Z0-9])[\w-]{20,}/,
  /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}/,
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}/,
  /(?:AIza|GOCSPX-|ya29\.)[\w-]{20,}/,
  /x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}/,
  /(?:npm|hf|gsk|r8|shpat|dop_v1|sbp|lin_api|sq[apu])_[A-Za-z0-9]{30,}/,
  /(?:pypi-AgE|dckr_pat_|sntry[su]_|hvs\.|xai-|pplx-|ATATT|AGE-SECRET-KEY-1)[\w=-]{24,}/,
  /SG\.[\w-]{16,32}\.[\w-]{16,}/,
  /perm[:-][\w=]{4,200}\.[\w=]{4,200}\.\w{16,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
];

const SECRET_WORD =
  'pass(?:w(?:or)?d|phrase)|[_.-](?:pass|pwd|pat|auth)|(?:store|key)pass|secret|token|credentials?|' +
  '(?:api|access|account|app|auth|client|encryption|gateway|licen[sc]e|master|private|secret|signing|subscription)[_.-]?key';
const SECRET_NAME = `(?:${SECRET_WORD})(?:[_-]?(?:base(?:64)?|b64|value|prod|dev|\\d))?`;
const VALUE = String.raw`(?:(?<quote>\\?["'\x60])(?<quoted>(?:(?!\k<quote>)(?:\\.|[^\r\n\\])){1,16384})|(?<bare>[^\s"'\x60\\;&|<>(){}[\],]+))`;

const secretName = new RegExp(`(?:${SECRET_NAME}|authorization|cookie)$`, 'i');

/** Whether a variable, key or header of this name holds a secret. */
export function isSecretName(name: string): boolean {
  return secretName.test(name.slice(-40)) || /[A-Z]_KEY$/.test(name.slice(-5));
}

/** A reference to a secret, or a placeholder for one. */
const STAND_IN = /^(?:\$[{(]|\$[A-Za-z_][A-Za-z_]*\d?$|\$$|%\w+%$|\{\{|<|\[redacted|\*+$|\.{3}|…|[~.]{0,2}\/[a-z.]+\/)/;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|str(?:ing)?|text|any|unknown|bool(?:ean)?|number|bytes|required|optional|include|omit|same-origin|read|write|inherit)[?!]?$/i;

export function isLiteral(value: string): boolean {
  return value.length >= 3 && !STAND_IN.test(value) && !KEYWORD.test(value);
}

const looksRandom = (value: string): boolean => value.length >= 6 && /\d/.test(value) && !/^[a-z]+\.[a-z]/i.test(value);

/** Tells `password=hunter2` from code and prose such as `password: String` or `token = nextToken()`. */
function isAssignedSecret(value: string, match: RegExpExecArray): boolean {
  const { name = '', sign = '', quote } = match.groups ?? {};
  if (!isLiteral(value)) return false;
  const isPassword = /pass|pwd/i.test(name);
  const isVariable = name === name.toUpperCase();
  if (quote) {
    if (/\s/.test(value)) return isPassword && (isVariable || !/password/i.test(value));
    return isPassword || isVariable || !/^token$/i.test(name) || looksRandom(value) || value.length >= 16;
  }
  const end = match.index + match[0].length;
  const next = match.input.charAt(end);
  if (next === '(' || next === '[') return false;
  const isType = sign === ': ' && /^[A-Z][a-z]\w*$/.test(value) && /^(?: =|[,)])/.test(match.input.slice(end, end + 2));
  if (looksRandom(value)) return !isType;
  if (/^[a-z_]+[.?!]+[a-z_]/i.test(value) || value.toLowerCase() === name.toLowerCase()) return false;
  if (sign === '=') return isVariable || (next !== ',' && next !== ')');
  const endsLine = next === '' || next === '\n' || next === '\r';
  return endsLine && sign.trim() === ':' && (isVariable || (isPassword && /^[a-z]/.test(value)));
}

/** Patterns run, and so are compiled, only once a text holds their clue. Most texts hold none. */
const FAMILIES: { clue: RegExp; patterns: SecretPattern[] }[] = [
  {
    clue: /[\w-]{15}|eyJ/,
    patterns: [
      {
        pattern: new RegExp(
          String.raw`(?:(?<![\w-])|(?<=\\[nrt]|%3D|%20))(?:${VENDOR_TOKENS.map(({ source }) => source).join('|')})`,
          'g',
        ),
      },
    ],
  },
  {
    clue: /pass|pwd|secret|token|credential|key|[_.-](?:pat|auth)/i,
    patterns: [
      {
        pattern: new RegExp(
          String.raw`(?<name>${SECRET_NAME})(?:\\?["']\]?|\*\*)?(?<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,20})${VALUE}`,
          'gi',
        ),
        accept: isAssignedSecret,
      },
      {
        pattern: new RegExp(`[A-Z]_KEY(?:=| = |: )${VALUE}`, 'g'),
        accept: (value) => isLiteral(value) && looksRandom(value),
      },
      // A line of a settings file, where a value needs no quotes whatever it holds.
      {
        pattern: new RegExp(String.raw`^(?:export )?[\w.]{0,60}?${SECRET_NAME}=(?<secret>[^\s"'\x60;|]+)$`, 'gim'),
        accept: (value) => isLiteral(value) && !/\$\(|&&|[,()]$/.test(value),
      },
      // Flags, as in `--token abc` and keytool's `-storepass abc`.
      {
        pattern: new RegExp(
          String.raw`(?<!\S)--?(?:[a-z]{1,20}-){0,3}(?:pass(?:word|wd|phrase|in|out)?|(?:src|dest)?(?:store|key)pass|secret|token|(?:api|access|secret)-?key) {1,4}(?!-)${VALUE}`,
          'g',
        ),
        accept: (value) =>
          isLiteral(value) && !/^(?:env:|file:|(?:flag|option|argument|and|for|the|with)$)/.test(value),
      },
      // Gradle's Groovy syntax, `aws configure set` and `npm config set` need no equals sign.
      {
        pattern: new RegExp(
          `(?:(?:store|key)Password(?= {1,4}["'])|aws_secret_access_key|aws_session_token|:_authToken) {1,4}(?!=)${VALUE}`,
          'g',
        ),
        accept: isLiteral,
      },
      {
        pattern: /\b(?:password|passphrase|token|secret|key) is:? ["'`]?(?<secret>[^\s"'`]+)/gi,
        accept: (value) => looksRandom(value) && /[a-z]/i.test(value) && isLiteral(value),
      },
      {
        pattern:
          /(?:<[\w.-]{0,40}?(?:password|passphrase|secret|token|apikey)>|(?:api_?key|secret)"(?:>|\s{1,40}android:value="))(?<secret>[^<"\s]+)/gi,
        accept: isLiteral,
      },
    ],
  },
  {
    clue: / -[pau]|--user/,
    patterns: [
      {
        pattern: new RegExp(
          String.raw`(?:\b(?:mysql\w{0,8}|mariadb)\b[^\n|;&]{0,200}? -p|(?:\bsshpass|\b(?:docker|podman) login\b[^\n|;&]{0,200}?) -p ?|\bredis-cli\b[^\n|;&]{0,200}? -a )${VALUE}`,
          'g',
        ),
        accept: isLiteral,
      },
      {
        pattern: /\bcurl\b[^\n|;&]{0,400}? (?:-u ?|--user[ =])["']?[^\s:"']{0,100}:(?<secret>[^\s"']+)/g,
        accept: isLiteral,
      },
    ],
  },
  {
    clue: /authorization|bearer|cookie/i,
    patterns: [
      {
        pattern:
          /authorization\\?["']?[ \t]{0,4}[:=,][ \t]{0,4}\\?["']?(?<scheme>(?:basic|bearer|token|api-?key) {1,4})?(?<secret>[\w.~+/=:-]{4,})/gi,
        accept: (value, match) => Boolean(match.groups?.scheme) || looksRandom(value),
      },
      { pattern: /\bBearer (?<secret>[\w.~+/=-]{12,})/g, accept: looksRandom },
      { pattern: /\bcookie: {0,4}(?<secret>[\w.-]{1,100}=[^\r\n"']+)/gi },
    ],
  },
  {
    clue: /:\/\/|[?&][\w-]{3,20}=|\.com\//,
    patterns: [
      { pattern: /:\/\/[^\s:/@"']{0,200}:(?<secret>[^\s/"']{1,500})(?=@[\w[])/g, accept: isLiteral },
      { pattern: /:\/\/(?<secret>[\w-]{20,500})(?=@)/g },
      { pattern: /[?&](?:key|sig|signature|X-(?:Amz|Goog)-Signature)=(?<secret>[\w%.+/=-]{16,})/g },
      {
        pattern:
          /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/(?<secret>[\w/-]{16,})/g,
      },
    ],
  },
];

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_LENGTH = 16_384;

/** A private key's body, line by line so that a diff keeps its line numbers. Its end may be missing. */
function findPrivateKeys(text: string, spans: Span[]): void {
  KEY_HEADER.lastIndex = 0;
  while (KEY_HEADER.test(text)) {
    const start = KEY_HEADER.lastIndex;
    const rest = text.slice(start, start + KEY_LENGTH);
    const end = rest.indexOf('-----');
    const isWhole = end >= 0 && rest.startsWith('-----END', end);
    const lines = isWhole ? /(?<!\\)[A-Za-z0-9+/=]{4,}/g : /(?<!\\)[A-Za-z0-9+/=]{20,}/g;
    for (const line of rest.slice(0, end < 0 ? undefined : end).matchAll(lines)) {
      spans.push([start + line.index, start + line.index + line[0].length]);
    }
  }
}

/** A secret's name must not hide from the record what a shell would run after it. */
function holdsCommand(quoted: string, quote: string | undefined): boolean {
  if (quote === '`') return /\s/.test(quoted);
  return /^\s*[;&|)\s]/.test(quoted.slice(0, 9)) || (quote !== "'" && /\$\(|`.*`/.test(quoted));
}

/** Where the text holds something shaped like a secret. The spans come in no order, and may overlap. */
export function findSecretShapes(text: string): Span[] {
  const spans: Span[] = [];
  for (const { pattern, accept } of FAMILIES.flatMap(({ clue, patterns }) => (clue.test(text) ? patterns : []))) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const { secret, bare, quoted, quote } = match.groups ?? {};
      const value = secret ?? bare ?? quoted ?? match[0];
      const start = pattern.lastIndex - value.length;
      if (!(quoted && holdsCommand(quoted, quote)) && (!accept || accept(value, match))) {
        spans.push([start, pattern.lastIndex]);
      } else if (quoted) pattern.lastIndex = start;
    }
  }
  findPrivateKeys(text, spans);
  return spans;
}
