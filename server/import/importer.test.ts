import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { openDatabase } from '../../db/database';
import { loadEvents } from '../../db/queries/load';
import { storeRecords } from '../../db/queries/store';
import { SampleLog } from '../../e2e/support/sample-log';
import { Scratch } from '../../e2e/support/scratch';
import { Policy } from '../../proxy/policy/schema';
import { Importer } from './importer';

const PROJECT = '/Users/android-dev/shop';
const [ONE, TWO] = ['11111111-aaaa-4aaa-8aaa-111111111111', '22222222-bbbb-4bbb-8bbb-222222222222'];

class Store extends Scratch {
  db = openDatabase(this.data);

  import(content, policy = {}) {
    const bytes = Buffer.from(content);
    return new Importer(this.db, Policy.parse(policy)).read('the.log', Readable.from([bytes]), bytes.length);
  }

  rows = (query) => this.db.$client.prepare(query).all();

  get events() {
    return loadEvents(
      this.db,
      this.rows('select id from events order by id').map(({ id }) => id),
    );
  }

  /** What a reader sees, apart from ids and times. */
  get story() {
    return this.events.map(({ type, summary, outcome, stopReason, tool }) =>
      [type, summary, outcome ?? stopReason, tool?.output].filter(Boolean).join(' | '),
    );
  }

  [Symbol.dispose]() {
    this.db[Symbol.dispose]();
    super[Symbol.dispose]();
  }
}

function sample() {
  const log = new SampleLog();
  const agent = log.agent(ONE).start(PROJECT);
  const end = agent.prompt('Release it');
  agent.say('On ', 'it, ', 'café first.');
  agent.run('./gradlew test', { output: 'BUILD SUCCESSFUL' });
  agent.run('git push --force', { answer: 'yes' });
  agent.run('git push --mirror', { answer: 'no' });
  agent.request('fs/write_text_file', { path: `${PROJECT}/local.properties`, content: 'sdk.dir=/sdk\n' })({});
  agent.say('Re', 'leased.');
  end();
  return log;
}

const STORY = [
  `session-start | claude started in ${PROJECT}`,
  'prompt | Release it | end_turn',
  'message | On it, café first.',
  'action | ./gradlew test | allowed | BUILD SUCCESSFUL',
  'action | git push --force | observed | done',
  'action | git push --mirror | prevented | done',
  `action | ${PROJECT}/local.properties | observed`,
  'message | Released.',
];

function zip(files) {
  const archive = new ZipFile();
  for (const [name, text] of Object.entries(files)) archive.addBuffer(Buffer.from(text as string), name);
  archive.end();
  return buffer(archive.outputStream);
}

test("a log becomes a session, judged by today's policy", async () => {
  using store = new Store();
  expect(await store.import(sample().text)).toMatchObject({ sessions: 1, known: 0, observed: 2, skipped: {} });
  expect(store.story).toEqual(STORY);
  expect(store.rows('select source, person, ide, startedAt from sessions')).toEqual([
    {
      source: 'import',
      person: 'android-dev',
      ide: 'IntelliJ IDEA 2026.1',
      startedAt: new Date(2026, 2, 9, 10, 0, 0, 1).getTime(),
    },
  ]);
});

test("what depends on the disk is unknown and opens no incident, whatever this machine's disk holds", async () => {
  using store = new Store();
  store.write({ 'notes/plan.md': 'untracked' });
  const log = new SampleLog();
  log.agent(ONE).start(store.project).run('rm -r notes');
  expect(await store.import(log.text)).toMatchObject({ observed: 0, unknown: 1 });
  expect(store.events.at(-1)?.verdict?.unknown).toBe(true);
  expect(store.rows('select * from incidents')).toEqual([]);
});

test('a copy, an archive, another policy and a log written out twice add nothing', async () => {
  using store = new Store();
  const { text } = sample();
  const { added } = await store.import(text + text);
  const archive = await zip({ 'logs/acp/acp-transport.log': text, 'logs/idea.log': text, 'logs/info.xml': '<a/>' });
  expect(await store.import(text, { preset: 'strict' })).toMatchObject({ added: 0, known: added, sessions: 0 });
  expect(await store.import(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toMatchObject({ added: 0, skipped: {} });
  expect(await store.import(archive)).toMatchObject({ added: 0, known: 2 * added });
  expect(store.story).toEqual(STORY);
});

test('a log imported as it grows, cut at any byte, tells the same story', async () => {
  const bytes = Buffer.from(sample().text);
  const cuts = fc.array(fc.integer({ min: 900, max: bytes.length }), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(cuts, async (ends) => {
      using store = new Store();
      for (const end of [...ends, bytes.length]) await store.import(bytes.subarray(0, end));
      expect(store.story).toEqual(STORY);
    }),
    { numRuns: 20 },
  );
});

test('rotated logs in an archive are read oldest first, as one', async () => {
  using store = new Store();
  const { lines } = sample();
  const part = (from, to?) => `${lines.slice(from, to).join('\n')}\n`;
  await store.import(await zip({ 'idea.log': part(14), 'idea.10.log': part(0, 7), 'idea.2.log': part(7, 14) }));
  expect(store.story).toEqual(STORY);
});

test('a log that begins within a session is kept, without guessing its project', async () => {
  using store = new Store();
  const summary = await store.import(sample().lines.slice(5).join('\n'));
  expect(summary.skipped.unmatched?.count).toBe(1);
  expect(store.story.slice(1)).toEqual(STORY.slice(2));
  expect(store.rows('select project from sessions')).toEqual([{ project: null }]);
  expect(store.rows('select * from incidents')).toEqual([]);
});

test('interleaved agents whose request ids collide keep their own sessions and answers', async () => {
  using store = new Store();
  const log = new SampleLog();
  const [one, two] = [log.agent(ONE).start('/home/a/one'), log.agent(TWO).start('C:\\Users\\b\\two')];
  const [endOne, endTwo] = [one.prompt('first'), two.prompt('second')];
  for (const word of ['a', 'b']) for (const agent of [one, two]) agent.say(agent === one ? word : word.toUpperCase());
  const read = one.request('fs/read_text_file', { path: '/home/a/one/README' });
  const answer = two.ask({ toolCallId: 't', kind: 'execute', rawInput: { command: 'git push --force' } });
  read({ content: 'text' });
  answer('no');
  endTwo();
  endOne();
  expect(await store.import(log.text)).toMatchObject({ sessions: 2, skipped: {} });
  const bySession = store
    .rows('select key from sessions order by id')
    .map(({ key }) => store.events.filter((e) => e.session === key));
  expect(bySession.map((events) => events?.slice(1).map((e) => [e.summary, e.outcome ?? e.stopReason]))).toEqual([
    [
      ['first', 'end_turn'],
      ['ab', undefined],
      ['/home/a/one/README', 'allowed'],
    ],
    [
      ['second', 'end_turn'],
      ['AB', undefined],
      ['git push --force', 'prevented'],
    ],
  ]);
});

test("an answer that fits two agents' questions is given to neither", async () => {
  using store = new Store();
  const log = new SampleLog();
  const call = { toolCallId: 't', kind: 'execute', rawInput: { command: 'git push --force' } };
  const [answer] = [ONE, TWO].map((id) => log.agent(id).start(PROJECT).ask(call));
  answer?.('no');
  expect(await store.import(log.text)).toMatchObject({ observed: 2, skipped: { ambiguous: { count: 1 } } });
});

test("a subagent's work belongs to its parent's session", async () => {
  using store = new Store();
  const log = new SampleLog();
  log.agent(ONE).start(PROJECT).update({ sessionUpdate: 'subagent_update', sessionId: TWO });
  log.agent(TWO).run('git push --force');
  expect(await store.import(log.text)).toMatchObject({ sessions: 1, observed: 1 });
});

test('more sessions than are kept open, in several transactions, are each stored whole and once', async () => {
  using store = new Store();
  const log = new SampleLog();
  const agents = Array.from({ length: 70 }, (_, index) => log.agent(`${ONE}-${index}`).start(PROJECT));
  for (const agent of agents) for (let turn = 0; turn < 20; turn++) agent.prompt('Go on')();
  for (const agent of agents) agent.say('Done.');
  for (const expected of [{ sessions: 70 }, { added: 0 }]) {
    const lines = Readable.from(log.lines.map((line) => Buffer.from(`${line}\n`)));
    expect(await new Importer(store.db, Policy.parse({})).read('the.log', lines, 1)).toMatchObject(expected);
  }
  expect(store.rows('select distinct project, events from sessions')).toEqual([{ project: PROJECT, events: 22 }]);
});

test('short session ids that come again are different sessions', async () => {
  using store = new Store();
  const log = new SampleLog();
  for (const text of ['first', 'second']) log.agent('session-1').start(PROJECT).prompt(text)();
  expect(await store.import(log.text)).toMatchObject({ sessions: 2 });
  expect(await store.import(log.text)).toMatchObject({ added: 0 });
});

test('it says what it skipped, and where', async () => {
  using store = new Store();
  const log = sample();
  const { length } = log.lines;
  log.write('Indexing failed', '#c.i.u.i.FileBasedIndex');
  log.lines.push('java.lang.IllegalStateException: {"a": 1}', '\tat com.intellij.Main.run(Main.kt:1)', '');
  log.write(`IN: {"jsonrpc":"2.0","id":9,"method":"fs/write_text_file","params":{"sessionId":"${ONE}"}}`);
  log.write('IN: {"jsonrpc":"2.0","method":"session/upd');
  expect((await store.import(log.text)).skipped).toEqual({
    other: { count: 1, first: `line ${length + 1}` },
    continuation: { count: 2, first: `line ${length + 2}` },
    malformed: { count: 1, first: `line ${length + 5}` },
    broken: { count: 1, first: `line ${length + 6}` },
  });
  expect(store.story).toEqual(STORY);
});

test('secrets are not stored, even one that is split between chunks', async () => {
  using store = new Store();
  const [token, key] = ['ide-token-5f4e3d2c1b', `ghp_${'a1B2'.repeat(9)}`];
  const log = new SampleLog();
  const mcpServers = [{ name: 'idea', env: [{ name: 'IJ_MCP_AUTH_TOKEN', value: token }] }];
  const agent = log.agent(ONE).start(PROJECT, { mcpServers });
  agent.say(`Use ${token} and ${key.slice(0, 20)}`, key.slice(20));
  await store.import(log.text);
  expect(store.story.at(-1)).toBe('message | Use [redacted] and [redacted]');
  const files = ['acp-guard.db', 'acp-guard.db-wal']
    .map((name) => readFileSync(join(store.data, name), 'latin1'))
    .join();
  for (const secret of [token, key.slice(20)]) expect(files).not.toContain(secret);
});

test('a session that the guard recorded as it happened is not imported again', async () => {
  using store = new Store();
  const envelope = {
    v: 1,
    journal: 'j',
    seq: 1,
    session: 's',
    event: 'e',
    time: new Date(2026, 2, 9, 10, 0, 1).getTime(),
  } as const;
  storeRecords(store.db, [{ ...envelope, type: 'session-start', info: { source: 'live', acpId: ONE } }]);
  expect(await store.import(sample().text)).toMatchObject({ added: 0, skipped: { guarded: {} } });
});

test('two imports of one log at once store it once', async () => {
  using store = new Store();
  await Promise.allSettled([store.import(sample().text), store.import(sample().text)]);
  expect(store.story).toEqual(STORY);
});

test('journals and exports are stored once, in any order', async () => {
  using source = new Store();
  await source.import(sample().text);
  const journal = source
    .rows('select json from records')
    .map(({ json }) => json)
    .join('\n');
  const exported = source.events.map((event) => JSON.stringify(event)).join('\n');
  for (const file of [journal, exported]) expect(await source.import(file)).toMatchObject({ added: 0 });
  for (const files of [
    [journal, exported],
    [exported, journal],
  ]) {
    using store = new Store();
    for (const file of [...files, ...files]) await store.import(`${file}\n{"v":1,"journal":"torn`);
    expect(store.story).toEqual(STORY);
  }
});

test.each([
  ['2026-03-09 10:00:00,000 [      1]   INFO - #c.i.p.i.b.AppStarter - IDE STARTED\n', 'llm.agent.extended.logging'],
  ['', 'it is empty'],
  ['time,summary\n1,2\n', 'not an IDE log'],
  ['PK\x03\x04 and no more', 'the archive cannot be read'],
])('a file without frames gets its own advice: %#', async (content, advice) => {
  using store = new Store();
  await expect(store.import(content)).rejects.toThrow(advice);
});

test.each(['\r', '\r\n'])(
  'a log whose lines end in %j reads like any other, wherever its chunks are cut',
  async (end) => {
    using plain = new Store();
    using other = new Store();
    const text = `${sample().text}\tat a.Trace(Trace.kt:1)\n`;
    const chunks = text
      .replaceAll('\n', end)
      .split(/(?<=\r)/)
      .map((part) => Buffer.from(part));
    const summary = await new Importer(other.db, Policy.parse({})).read('the.log', Readable.from(chunks), text.length);
    expect(summary).toEqual(await plain.import(text));
    expect(other.story).toEqual(plain.story);
    expect(await other.import(text.replaceAll('\n', end))).toMatchObject({ added: 0, known: summary.added });
  },
);
