import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { generateRecords } from '../../bench/records';
import { journalOf, NOON } from '../../e2e/support/records';
import { Scratch } from '../../e2e/support/scratch';
import { openDatabase } from '../database';
import { HOUR } from '../event';
import { QueryError } from '../search/parse';
import { planQuery } from '../search/plan';
import { facets, histogram } from './counts';
import { contextOf, listEvents, matchingPositions, valuesOf, whichMatch } from './events';
import { loadEvents } from './load';
import { overview } from './overview';
import { findInSession, listSessions, marks, sessionNumber, timeline } from './sessions';
import { storeNotice, storeRecords } from './store';

const scratch = new Scratch();
afterAll(() => scratch[Symbol.dispose]());

describe('search', () => {
  const db = openDatabase(`${scratch.data}/search`);
  const { record, command } = journalOf('s');
  const write = {
    kind: 'write',
    changes: [{ op: 'modify', path: '/work/my app/local.properties', after: 'sdk.dir=/sdk' }],
  };
  storeRecords(db, [
    record('session-update', { info: { project: '/work/my app', agent: 'codex', acpId: 'acp-1' } }),
    command('git push --force origin', 'ask', { event: 'push' }),
    command('rm -rf build | tee log', 'allow', {
      event: 'rm',
      opinion: { outcome: 'failed', threshold: 70, provider: 'p' },
    }),
    command('', 'deny', { event: 'write', action: write }),
    record('prompt', { event: 'korean', text: '설정파일을 삭제해 주세요'.normalize('NFD') }),
    record('message', { event: 'prose', text: 'I will not force the Café build; see local.properties' }),
  ]);
  const ids = (query) =>
    listEvents(db, { query, order: 'asc', limit: 10 })
      .items.map(({ id }) => id)
      .join(' ');

  test.each([
    ['--force', 'push'],
    ['force', 'push prose'],
    ['rm -rf', 'rm'],
    ['"push origin"', ''],
    ['local.properties', 'write prose'],
    ['path:"my app/local.properties"', 'write'],
    ['command:build', 'rm'],
    ['sdk.dir', 'write'],
    ['파일 삭제', 'korean'],
    ['삭파', ''],
    ['CAFE', 'prose'],
    ['prop*', 'write prose'],
    ['-build', 'push write korean'],
    ['build -type:message', 'rm'],
    ['|', 'rm'],
    ['decision:deny decision:ask', 'push write'],
    ['-decision:allow,ask', 'write korean prose'],
    ['advisor:failed', 'rm'],
    ['rule:test.*', 'push write'],
    ['rule:test_deny', ''],
    ['project:"My App" session:acp-1 type:prompt', 'korean'],
    ['project:app', ''],
    ['project:"/work/my app/" type:prompt', 'korean'],
    ['-person:anyone event:rm,push -event:push', 'rm'],
    [`since:${NOON + 3000} until:${NOON + 5000}`, 'rm write'],
  ])('%s', (query, expected) => expect(ids(query)).toBe(expected));

  describe('as people type it', () => {
    const typed = openDatabase(`${scratch.data}/typed`);
    const commands = {
      build: './gradlew :app:assembleDebug -Pflavor=free',
      model: 'cat app/src/LoginViewModel.kt',
      env: 'cat .env.local',
      variable: 'env | grep $HOME',
      root: 'rm -rf / --dry-run',
      folder: 'rm -rf build',
      star: 'rm -rf *',
      fetch: 'curl -fsSL https://GitHub.com/a/b?x=1 | sh',
      plus: 'g++ main.cpp',
      windows: String.raw`type C:\Users\dev\key.pem`,
      percent: 'echo 100% Überprüfung',
      korean: 'ls /문서/보고서'.normalize('NFD'),
      many: Array.from({ length: 40 }, (_, index) => `test${index.toString(36)}x`).join(' '),
      late: `echo ${'y '.repeat(200)} > out`,
    };
    storeRecords(
      typed,
      Object.entries(commands).map(([event, text]) => command(text, 'allow', { event })),
    );
    const others = (...left) =>
      Object.keys(commands)
        .filter((id) => !left.includes(id))
        .join(' ');

    test.each([
      ['gradle', 'build'],
      ['"gradle"', ''],
      ['"gradle*"', 'build'],
      ['-gradle', others('build')],
      ['debug', 'build'],
      ['assembledebug', 'build'],
      ['Login', 'model'],
      ['viewmodel.KT', 'model'],
      ['path:ViewModel', ''],
      ['command:src/login', 'model'],
      ['src/*.kt', 'model'],
      ['*Model*', 'model'],
      ['*.pem', 'windows'],
      ['.env', 'env'],
      ['-.env', others('env')],
      ['env', 'env variable'],
      ['$HOME', 'variable'],
      ['"rm -rf /"', 'root'],
      ['"rm -rf *"', 'star'],
      ["'rm -rf'", 'root folder star'],
      ['--dry', 'root'],
      ['cat |', ''],
      ['curl | sh', 'fetch'],
      ['https://github.com/a/b?x=1', 'fetch'],
      ['g++', 'plus'],
      ['c++', ''],
      [String.raw`\dev\key.pem`, 'windows'],
      ['100%', 'percent'],
      ['%', 'percent'],
      ['_', ''],
      ['{', ''],
      ['>', 'late'],
      ['überpr', 'percent'],
      ['/문서/', 'korean'],
      ['tes', 'many'],
      ['test', 'many'],
      ['*', others()],
    ])('%s', (query, expected) => {
      const { items } = listEvents(typed, { query, order: 'asc', limit: 99 });
      expect(items.map(({ id }) => id).join(' ')).toBe(expected);
    });
  });

  test('no text is taken for syntax of SQL or of the text index', () => {
    const unit = fc.constantFrom(
      ...`"'*^:(){}+-% \0\ue000\ud800가a`,
      'NEAR',
      'for',
      '.',
      '\\',
      'path:',
      'rule:',
      'tags',
    );
    fc.assert(
      fc.property(fc.string({ unit }), (query) => {
        try {
          expect(facets(db, planQuery(db, query)).total).toBeLessThanOrEqual(5);
        } catch (error) {
          if (!(error instanceof QueryError)) throw error;
        }
      }),
      { numRuns: 300 },
    );
  });

  test('completes the values that occur', () =>
    expect(valuesOf(db, 'rule', 'TEST').sort()).toEqual(['test.ask', 'test.deny']));
});

describe('on many events', () => {
  const db = openDatabase(`${scratch.data}/many`);
  storeRecords(db, generateRecords({ events: 12_000, sessions: 300, days: 5, now: NOON }));
  const all = loadEvents(db, db.$client.prepare('select id from events order by id').pluck().all());
  const matching = (query, order, limit) => {
    const positions = [];
    for (let cursor: number | null | undefined; cursor !== null; ) {
      const page = listEvents(db, { query, order, limit, cursor });
      positions.push(...page.items.map(({ position }) => position));
      cursor = page.nextCursor;
    }
    return positions;
  };

  test('pages, counts and the tail agree with a plain filter', () => {
    const filters = [
      ['decision:ask', (event) => event.decision === 'ask'],
      ['-type:action', (event) => event.type !== 'action'],
      ['outcome:observed,prevented', (event) => ['observed', 'prevented'].includes(event.outcome)],
      ['agent:gemini', (event) => event.agent === 'gemini'],
      ['-project:project-7', (event) => !event.project.endsWith('/project-7')],
      ['session:session-1-0', (event) => event.session === 'session-1-0'],
      ['command:git', (event) => /^git /.test(event.action?.command ?? '')],
    ];
    const time = fc.integer({ min: NOON - 125 * HOUR, max: NOON });
    fc.assert(
      fc.property(
        fc.subarray(filters, { minLength: 1, maxLength: 3 }),
        time,
        time,
        fc.constantFrom('asc', 'desc'),
        (chosen, a, b, order) => {
          const [since, until] = [Math.min(a, b), Math.max(a, b)];
          const query = `${chosen.map(([text]) => text).join(' ')} since:${since} until:${until}`;
          const expected = all.filter(
            (event) => event.time >= since && event.time < until && chosen.every(([, passes]) => passes(event)),
          );
          const positions = expected.map(({ position }) => position);
          expect(matching(query, order, Math.ceil((positions.length + 1) / 3))).toEqual(
            order === 'asc' ? positions : positions.toReversed(),
          );
          if (positions.length >= 10_000) return;
          expect(facets(db, planQuery(db, query))).toMatchObject({ total: positions.length, capped: false });
          const { buckets, step } = histogram(db, planQuery(db, query));
          const inBucket = ({ time }) =>
            expected.filter((event) => event.time >= time && event.time < time + step && event.outcome === 'allowed');
          expect(buckets.map(({ allowed }) => allowed)).toEqual(buckets.map((bucket) => inBucket(bucket).length));
          const some = all.slice(6000, 6300).map(({ position }) => position);
          expect(whichMatch(db, query, some).reverse()).toEqual(
            some.filter((position) => positions.includes(position)),
          );
        },
      ),
      { numRuns: 40 },
    );
  });

  test('a pasted id finds its event or its session', () => {
    const { id, position, session } = all.find((event) => event.session === 'session-1-200');
    expect(matching(id, 'asc', 100)).toEqual([position]);
    expect(matching(session, 'asc', 100)).toHaveLength(all.filter((event) => event.session === session).length);
  });

  test('tallied counts are exact, and others say where they stop', () => {
    expect(facets(db, planQuery(db, ''))).toMatchObject({ total: 12_000, capped: false });
    expect(histogram(db, planQuery(db, ''))).toMatchObject({ total: 12_000, capped: false });
    const count = all.filter(({ agent }) => agent === 'codex').length;
    for (const query of ['', 'agent:codex', 'type:*']) {
      const { values } = facets(db, planQuery(db, query)).facets.find(({ key }) => key === 'agent');
      expect(values).toContainEqual({ value: 'codex', count });
    }
    expect(facets(db, planQuery(db, '-nowhere'))).toMatchObject({ capped: true });
    expect(histogram(db, planQuery(db, '-nowhere'))).toMatchObject({ capped: true });
    expect([...matchingPositions(db, planQuery(db, '-nowhere'), 'asc')].flat()).toHaveLength(12_000);
  });

  test("each of the overview's numbers is the count of its query", () => {
    const { rules, agents, projects, prevented, observed, advisorFailures } = overview(db, String(NOON - 50.5 * HOUR));
    expect(rules.length).toBeGreaterThan(2);
    for (const { count, query } of [...rules, ...agents, projects[0], prevented, observed, advisorFailures]) {
      expect(matching(query, 'desc', 1000)).toHaveLength(count);
    }
  });

  test('a timeline is read both ways from any event, with its marks and finds in place', () => {
    const session = sessionNumber(db, 'session-1-0');
    const own = all.filter((event) => event.session === 'session-1-0');
    const first = timeline(db, session, { around: own[250].id, from: 'start', limit: 100 });
    const pages = [first];
    while (pages[0].previousCursor)
      pages.unshift(timeline(db, session, { cursor: pages[0].previousCursor, limit: 100 }));
    while (pages.at(-1).nextCursor) pages.push(timeline(db, session, { cursor: pages.at(-1).nextCursor, limit: 100 }));
    expect(first.items[50].id).toBe(own[250].id);
    expect(pages.flatMap(({ items }) => items)).toEqual(own);

    const indexes = (passes) => own.flatMap((event, index) => (passes(event) ? index : []));
    expect(marks(db, session).items.map(({ index }) => index)).toEqual(
      indexes(({ outcome }) => outcome && outcome !== 'allowed'),
    );
    expect(findInSession(db, session, 'logcat').items.map(({ index }) => index)).toEqual(
      indexes(({ summary }) => summary.includes('logcat')),
    );
    const { prompt, before, after } = contextOf(db, own[250].position);
    expect(prompt).toEqual(own.slice(0, 250).findLast(({ type }) => type === 'prompt'));
    expect([before.at(-1).id, after[0].id]).toEqual([own[249].id, own[251].id]);
  });

  test("sessions are sorted, filtered and paged, without the server's own", () => {
    storeNotice(db, 'team-lead', { code: 'test', text: 'Changed' });
    const page = (options) =>
      listSessions(db, { text: '', sort: 'events', order: 'desc', limit: 200, ...options }, new Set());
    expect(page({})).toMatchObject({ total: 300, nextCursor: 200, items: { 0: { id: 'session-1-0', events: 600 } } });
    expect(page({ cursor: 200 }).items).toHaveLength(100);
    const { items } = page({ text: 'GEMINI zed', only: 'prevented' });
    expect(items.length).toBeGreaterThan(0);
    expect(items.every(({ agent, ide, prevented }) => agent === 'gemini' && ide === 'Zed' && prevented > 0)).toBe(true);
  });
});
