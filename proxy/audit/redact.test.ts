import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conceal, redact, redactWithin } from './redact';
import { redactValue, redactWords } from './redact-value';
import { StreamedText } from './streamed-text';

process.env.DEPLOY_TOKEN = 'plainLookingValue';
process.env.POSTGRES_PASSWORD = 'postgres';

// Put together here, so that no scanner takes this file for a leak.
const BODY = 'Zq8vK2mXw4Lp9RtY6nB3cJ7hD5fG1sA0uE4i';
const KEY_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';
const pem = (newline) =>
  `-----BEGIN PRIVATE KEY-----${newline}${`${KEY_LINE}${newline}`.repeat(12)}-----END PRIVATE KEY-----`;

/** The secret is between « and ». */
const SECRETS = [
  ...['ghp_', 'github_pat_', 'glpat-', 'sk-ant-api03-', 'sk-', 'sk_live_', 'AIza', 'xoxb-', 'npm_', 'hf_', 'acpg_'].map(
    (prefix) => `use «${prefix}${BODY}» here`,
  ),
  `id «AKIA${'Q7'.repeat(8)}»`,
  `«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.${BODY}»`,
  'DB_PASSWORD=«swordfish» ./migrate',
  'PASSWORD=«p@ss(w0rd»',
  "export API_KEY='«abcdefgh»'",
  'PGPASSWORD="«correct horse battery»" psql',
  `AWS_SECRET_ACCESS_KEY=«wJalr/${BODY}»`,
  `STRIPE_KEY=«${BODY}»`,
  './gradlew -Pandroid.injected.signing.store.password=«hunter22» bundle',
  'storePassword "«hunter22»"',
  'keytool -list -storepass «changeit» -v',
  'apksigner sign --ks-pass «pass:hunter22» app.apk',
  'mysql -u root -p«hunter22» shop',
  'docker login -u ci -p «hunter22» example.com',
  'curl -u admin:«hunter22» https://example.com',
  `curl -H "Authorization: Bearer «${BODY}»" https://example.com`,
  'curl -H "Authorization: Basic «YWRtaW46aHVudGVy»"',
  `curl -H 'X-Api-Key: «${BODY}»'`,
  'psql postgres://app:«s3cr@t»@db.example.com/shop',
  `https://example.com/?access_token=«${BODY}»&page=2`,
  `https://hooks.slack.com/services/«T000/B000/${BODY}»`,
  '{"client_secret": "«abcdefgh»", "id": 3}',
  String.raw`"{\"password\":\"«hunter22»\"}"`,
  `{"password": "«it's a secret»"}`,
  'password: «swordfish»\nuser: app',
  '<password>«swordfish»</password>',
  'The password is «hunter22» for now',
  'echo «plainLookingValue» | wc',
];

const plain = (marked) => marked.replace(/[«»]/g, '');

test.each(SECRETS)('redacts %s', (marked) => {
  expect(redact(plain(marked))).toBe(marked.replace(/«.*»/, '[redacted]'));
});

test.each([
  'val token = lexer.nextToken()',
  'fun login(password: String, token: Token) {}',
  'this.password = password;',
  'connect(user=user, password=password)',
  'const apiKey = process.env.API_KEY;',
  'storePassword = System.getenv("STORE_PASSWORD")',
  'GITHUB_TOKEN=${{ secrets.GITHUB_TOKEN }}',
  'curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/a@b',
  'TOKEN="$(gh auth token)"',
  'max_tokens: 4096, id-token: write',
  'PWD=/home/dev/app OLDPWD=/srv',
  'git checkout 3b65b66f0e1d4c2a9b8e7f6a5d4c3b2a1f0e9d8c && git push git@example.com:a/b.git',
  'task-runner-with-a-rather-long-name-2 --password-stdin',
  'mkdir -p build && psql -U postgres',
  'if (token === "identifier") return;',
  'val secret: ByteArray32 = load()',
])('leaves %s alone', (text) => {
  expect(redact(text)).toBe(text);
});

test('a secret name cannot hide a command that the shell would run', () => {
  for (const command of [
    'PASSWORD="a $(touch marker)" make',
    'echo "password="; touch marker; echo "x"',
    'TOKEN=`touch marker`',
  ]) {
    expect(redact(command)).toContain('touch marker');
  }
});

test('a private key loses its body and keeps its lines, in a file or inside JSON', () => {
  expect(redact(pem('\r\n'))).toBe(pem('\r\n').replaceAll(KEY_LINE, '[redacted]'));
  expect(redact(pem('\\n'))).not.toMatch(/MIIE|8cKj/);
  expect(redact(pem('\n').slice(0, 200))).not.toContain('MIIE');
});

test('concealed values go wherever they stand, but plain settings stay', () => {
  conceal('Bearer opaque.gateway.value', 'X-Custom');
  conceal('/usr/local/bin', 'TOOLS');
  conceal('production', 'STAGE');
  conceal('marmalade', 'DB_PASSWORD');
  expect(redact('log in with marmalade')).toBe('log in with [redacted]');
  expect(redact('opaque.gateway.value in /usr/local/bin for production')).toBe(
    '[redacted] in /usr/local/bin for production',
  );
});

test('a cap never cuts a secret open', () => {
  const text = `${'a '.repeat(40)}ghp_${BODY} ${'b '.repeat(40)}`;
  for (let limit = 4; limit < text.length; limit++) {
    expect(redactWithin(text, limit)).toMatch(/characters not recorded/);
    expect(redactWithin(text, limit)).not.toMatch(/Zq8|E4i/);
  }
});

test('however a stream is cut and flushed, no secret comes out and no other text is lost', () => {
  const texts = [...SECRETS, pem('\n').replaceAll(KEY_LINE, `«${KEY_LINE}»`)];
  const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.constantFrom(...texts), sizes, (marked, sizes) => {
      const stream = new StreamedText();
      let shown = '';
      for (let rest = `First 😀\n${plain(marked)}\nlast`, index = 0; rest; index++) {
        const size = sizes[index % sizes.length];
        stream.add(rest.slice(0, size));
        rest = rest.slice(size);
        shown += stream.take(false).join('');
      }
      shown += stream.take(true).join('');
      // The start of a well-known prefix may be out before it is known for one.
      expect(shown).not.toContain(/«(.*?)»/.exec(marked)[1].slice(-6));
      expect(shown).not.toMatch(/Zq8|hunt|swordf|MIIE/);
      expect(shown).toMatch(/^First 😀\n.*\nlast$/s);
    }),
    { numRuns: 600 },
  );
});

test('ordinary streamed text is let out at once', () => {
  const stream = new StreamedText();
  stream.add('I changed src/Main.kt');
  expect(stream.take(false)).toEqual(['I changed src/Main.kt']);
});

test('keys, flags and ACP lists mark the secrets in a structured value', () => {
  expect(redactWords(['agent', '--api-key', 'two words', '--model', 'm1'], 100)).toEqual([
    'agent',
    '--api-key',
    '[redacted]',
    '--model',
    'm1',
  ]);
  const input = { apiKey: 'abcdef', env: [{ name: 'A', value: 'abcdef' }], headers: { 'X-Id': 'abcdef' }, limit: 3 };
  expect(redactValue(input, 1000)).toEqual({
    apiKey: '[redacted]',
    env: [{ name: 'A', value: '[redacted]' }],
    headers: { 'X-Id': '[redacted]' },
    limit: 3,
  });
});

test('a deep or wide value is cut, and says so', () => {
  const deep = JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`);
  for (const value of [deep, Array(100_000).fill('word')]) {
    const json = JSON.stringify(redactValue(value, 1000));
    expect(json).toContain('not recorded');
    expect(json.length).toBeLessThan(2000);
  }
});

// Quadratic time on any of these would take hours.
test.each([
  'a',
  'token=',
  'eyJ',
  'eyJaaaaaaaaa-',
  '://a:',
  'curl ',
  'sk-',
  'password="',
  '-----BEGIN PRIVATE KEY-----',
  ' ',
  '%20eyJ',
])('a megabyte of %j is scanned to its end', (unit) => {
  expect(redact(`${unit.repeat(2 ** 20 / unit.length)}\n ghp_${BODY}`)).not.toContain(BODY);
});
