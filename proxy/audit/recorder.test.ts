import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scratch } from '../../e2e/support/scratch';
import { Recorder } from './recorder';
import { AuditRecord } from './schema';

const TOKEN = `ghp_${'Zq8vK2mXw'.repeat(4)}`;
const judged = {
  type: 'action',
  gate: 'fs',
  layer: 'rule',
  verdict: { decision: 'allow', rule: 'default', reason: '' },
};

function record(entries, options = {}) {
  const records = [];
  const recorder = new Recorder({ journal: 'j', emit: (each) => records.push(AuditRecord.parse(each)), ...options });
  for (const entry of entries) recorder.add({ session: 's', event: 'e', ...entry });
  recorder.end();
  return records;
}

function diff(change, { scratch = undefined, outcome = 'allowed' } = {}) {
  const start = { type: 'session-start', info: { project: scratch?.project } };
  const write = { ...judged, outcome, action: { kind: 'write', changes: [{ op: 'write', ...change }] } };
  return record([start, write], { disk: scratch && { dataFolder: scratch.data } })[1].action.changes[0];
}

const command = (text, more = {}) => ({
  ...judged,
  outcome: 'allowed',
  action: { kind: 'command', command: text },
  ...more,
});

test('chunks fold into one record, which comes before the verdict that follows them', () => {
  const chunks = ['I will ', 'use ', TOKEN.slice(0, 9), TOKEN.slice(9), ' now.'].map((text) => ({
    type: 'message',
    text,
  }));
  expect(record([...chunks, command('ls')])).toMatchObject([
    { seq: 1, type: 'message', text: 'I will use [redacted] now.' },
    { seq: 2, type: 'action' },
  ]);
});

test('a secret that a verdict interrupts stays whole', () => {
  const records = record([
    { type: 'message', text: `a ${TOKEN.slice(0, 14)}` },
    command('ls'),
    { type: 'message', text: TOKEN.slice(14) },
  ]);
  expect(records.map(({ text }) => text ?? '').join('')).toBe('a [redacted]');
});

test('every field that holds text is redacted', () => {
  const verdict = { decision: 'deny', rule: 'r', reason: TOKEN, target: TOKEN, excerpt: TOKEN };
  const records = record([
    { type: 'session-start', info: { title: TOKEN, command: ['agent', TOKEN] } },
    { type: 'prompt', text: TOKEN },
    { type: 'thought', text: TOKEN },
    { type: 'plan', entries: [{ text: TOKEN, status: TOKEN }] },
    { type: 'tool', title: TOKEN, input: { [TOKEN]: [TOKEN] }, output: TOKEN },
    { type: 'notice', code: 'c', level: 'info', text: TOKEN },
    command(TOKEN, { verdict, effects: [{ verb: 'sends', target: TOKEN }] }),
    command('', { action: { kind: 'fetch', url: `https://${TOKEN}@example.com` } }),
    command('', {
      action: { kind: 'write', changes: [{ op: 'write', path: TOKEN, before: TOKEN, after: `a ${TOKEN}` }] },
    }),
  ]);
  expect(records).toHaveLength(9);
  expect(JSON.stringify(records)).not.toContain('Zq8v');
});

test('a secret file’s values stay out of the tool calls and commands that touch it', () => {
  const records = record([
    {
      event: '1',
      type: 'tool',
      input: { file_path: '/p/.env', old_string: 'tangerine', new_string: 'REGION=tangerine' },
    },
    { event: '2', type: 'tool', title: 'Read .env.local' },
    { event: '2', type: 'tool', output: '     1→REGION=tangerine\n     2\tNAME=sweet tangerine' },
    { event: '3', ...command('echo "REGION=tangerine" >> .env') },
    { event: '4', type: 'tool', title: 'cat config/secrets.yml', output: 'region: tangerine\n' },
    { event: '5', ...command('source .env && make TARGET=release') },
  ]);
  expect(JSON.stringify(records)).not.toContain('tangerine');
  expect(records[3].action.command).toBe('echo "REGION=[redacted]" >> .env');
  expect(records[5].action.command).toBe('source .env && make TARGET=release');
});

test('record: actions leaves the conversation out', () => {
  const records = record(
    [
      { type: 'session-update', info: { title: 'private', model: 'm' } },
      ...['prompt', 'message', 'thought'].map((type) => ({ type, text: 'private' })),
      { type: 'plan', entries: [{ text: 'private', status: 'pending' }] },
      { type: 'tool', title: 'ls', input: 'private', output: 'private' },
      command('ls'),
    ],
    { policy: () => ({ record: 'actions' }) },
  );
  expect(records.map(({ type }) => type)).toEqual(['session-update', 'tool', 'action']);
  expect(JSON.stringify(records)).not.toContain('private');
});

test('an allowed write keeps a patch, and a stopped one both sides as they are on the disk', () => {
  using scratch = new Scratch();
  scratch.write({ 'a.txt': 'one\r\ntwo\r\n' });
  const change = { path: 'a.txt', after: 'one\r\n2\r\n' };
  expect(diff(change, { scratch })).toMatchObject({
    op: 'modify',
    patch: '@@ -1,2 +1,2 @@\n one\r\n-two\r\n+2\r\n',
    added: 1,
    removed: 1,
  });
  expect(diff(change, { scratch, outcome: 'prevented' })).toMatchObject({
    before: 'one\r\ntwo\r\n',
    after: change.after,
  });
  expect(diff({ path: 'new.txt', after: 'x\n' }, { scratch })).toMatchObject({
    op: 'create',
    patch: '@@ -0,0 +1,1 @@\n+x\n',
  });
  expect(diff({ ...change, path: join(scratch.project, 'a.txt') })).toMatchObject({
    omitted: 'unknown',
    bytesBefore: undefined,
  });
});

test('a patch turns the old content into the new, however much changes', () => {
  const text = fc.array(fc.constantFrom('a\n', 'b\n', '\n', 'c', '-d\n')).map((lines) => lines.join(''));
  const many = fc.constantFrom('', 'x\n'.repeat(700));
  fc.assert(
    fc.property(text, text, text, many, (edge, old, next, many) => {
      const [before, after] = [old, next + many].map((middle) => edge.repeat(9) + middle + edge.repeat(9));
      expect(applyPatch(before, diff({ path: 'a', before, after }).patch)).toBe(after);
    }),
    { numRuns: 60 },
  );
});

test('a secret file shows which keys change, under any name', () => {
  using scratch = new Scratch();
  scratch.write({
    '.env': 'KEPT=a\r\nCHANGED=tangerine\r\nGONE=c\r\n',
    'gradle.properties': 'storePassword=tangerine\n',
  });
  symlinkSync('.env', join(scratch.project, 'link'));
  for (const path of ['.env', 'link']) {
    const shown = diff({ path, after: 'KEPT=a\nexport CHANGED=plum\nNEW=\n' }, { scratch, outcome: 'prevented' });
    expect(shown.keys.map(({ name, change }) => `${name} ${change}`)).toEqual([
      'CHANGED changed',
      'GONE removed',
      'NEW added',
    ]);
    expect(JSON.stringify(shown)).not.toMatch(/tangerine|plum/);
  }
  expect(diff({ path: 'gradle.properties', after: '' }, { scratch }).omitted).toBe('secret');
  expect(diff({ path: 'local.properties', before: 'sdk.dir=/a\n', after: 'sdk.dir=/b\n' }).patch).toContain(
    '+sdk.dir=/b',
  );
  expect(diff({ path: 'a.pem', before: null, after: 'MIIEvQIBADANBGKQ=\nQUJDRA==\n' }).keys).toEqual([]);
});

test('binary files, huge files, FIFOs, devices and the data folder give no content', () => {
  using scratch = new Scratch();
  scratch.write({ 'a.png': Buffer.from([137, 0, 1]), 'big.txt': 'x'.repeat(5 * 2 ** 20) });
  scratch.setPolicy({ preset: 'strict' });
  execFileSync('mkfifo', [join(scratch.project, 'fifo')]);
  symlinkSync(scratch.data, join(scratch.project, 'data'));
  const shown = ['a.png', 'big.txt', 'fifo', '/dev/zero', 'data/policy.json'].map((path) =>
    diff({ path, after: 'new' }, { scratch, outcome: 'prevented' }),
  );
  expect(shown.map(({ omitted }) => omitted)).toEqual(['binary', 'capped', 'unknown', 'unknown', 'secret']);
  expect(shown.filter(({ before, patch }) => before ?? patch)).toEqual([]);
});

test('a stopped write to a long file still shows a change at its end', () => {
  const before = 'line\n'.repeat(100_000);
  expect(diff({ path: 'a', before, after: `${before}last\n` }, { outcome: 'prevented' })).toMatchObject({
    omitted: 'capped',
    patch: '@@ -99998,3 +99998,4 @@\n line\n line\n line\n+last\n',
  });
});
