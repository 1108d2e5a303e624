import fc from 'fast-check';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { journalOf, NOON } from '../../e2e/support/records';
import { Scratch } from '../../e2e/support/scratch';
import { type Db, openDatabase } from '../database';
import { planQuery } from '../search/plan';
import { facets } from './counts';
import { listEvents } from './events';
import { findEvent } from './load';
import { removeExpiredSessions, removeSampleSessions } from './remove';
import { findSession } from './sessions';
import { storeNotice, storeRecords } from './store';

let scratch: Scratch;
let db: Db;
beforeEach(() => {
  scratch = new Scratch();
  db = openDatabase(scratch.data);
  db.$client.pragma('synchronous = off');
});
afterEach(() => {
  db.$client.close();
  scratch[Symbol.dispose]();
});

const list = (query = '') => listEvents(db, { query, order: 'asc', limit: 5000 }).items;
const sessionOf = (id) => findSession(db, id, new Set());

test('an action, its answer and its output are one event, however often they are sent', () => {
  const { record, command } = journalOf('s');
  const records = [
    record('tool', { event: 'e', title: 'Shell', status: 'pending' }),
    command('git stash drop', 'ask', { event: 'e' }),
    record('answer', { event: 'e', answer: 'allow-once', askedBy: 'guard' }),
    record('tool', { event: 'e', status: 'completed', output: 'Dropped' }),
  ];
  expect(storeRecords(db, records.slice(0, 2))).toMatchObject({ stored: 2 });
  expect(list('outcome:pending')).toHaveLength(1);
  expect(storeRecords(db, [...records, ...records])).toEqual({ stored: 2, repeated: 6, refused: [] });
  expect(findEvent(db, 'e')).toMatchObject({
    type: 'action',
    decision: 'ask',
    outcome: 'allowed',
    layer: 'user',
    tool: { title: 'Shell', status: 'completed', output: 'Dropped' },
  });
  expect(list('stash dropped')).toHaveLength(1);
  expect(list('outcome:pending')).toEqual([]);
  expect(sessionOf('s')).toMatchObject({ events: 1, allowed: 1, pending: 0 });
});

test.each([
  ['ask', [['reject', 'guard']], 'prevented', 'user'],
  ['ask', [['cancelled', 'guard']], 'prevented', 'user'],
  ['allow', [['reject', 'agent']], 'prevented', 'agent'],
  ['allow', [['allow-once', 'agent']], 'allowed', 'rule'],
  ['deny', [['reject', 'agent']], 'prevented', 'rule'],
  [
    'ask',
    [
      ['allow-once', 'guard'],
      ['reject', 'agent'],
    ],
    'prevented',
    'agent',
  ],
])('%s answered with %j is %s by the %s', (decision, answers, outcome, layer) => {
  const { record, command } = journalOf('s');
  storeRecords(db, [
    command('make', decision, { event: 'e' }),
    ...answers.map(([answer, askedBy]) => record('answer', { event: 'e', answer, askedBy })),
  ]);
  expect(findEvent(db, 'e')).toMatchObject({ outcome, layer });
});

test('a question left open at the end of a session is prevented, and a later one in the reopened session is not', () => {
  const { record, command } = journalOf('s');
  storeRecords(db, [record('session-start', { info: {} }), command('first', 'ask')]);
  storeRecords(db, [record('session-end')]);
  expect(sessionOf('s').endedAt).toBe(NOON + 3000);
  storeRecords(db, [record('session-start', { info: {} }), command('second', 'ask')]);
  expect(list('type:action').map(({ outcome }) => outcome)).toEqual(['prevented', 'pending']);
  expect(sessionOf('s')).toMatchObject({ endedAt: null, prevented: 1, pending: 1 });
  expect(findSession(db, 's', new Set(['journal-s'])).live).toBe(true);
});

test('any order and any batching of two journals gives the same events and session', () => {
  let run = 0;
  const outcome = (shuffle, size) => {
    const session = `s${run++}`;
    const [one, two] = [journalOf(session, `${session}a`), journalOf(session, `${session}b`, NOON + 1500)];
    const records = [
      one.record('session-start', { event: 'start', info: { agent: 'codex', model: 'old' } }),
      one.record('prompt', { event: 'p', text: 'Tidy up\nplease' }),
      one.record('message', { event: 'm', text: 'Hel' }),
      one.record('message', { event: 'm', text: 'lo', time: NOON }),
      one.command('tidy', 'allow', { event: 'a' }),
      one.command('never answered', 'ask', { event: 'q' }),
      one.record('turn-end', { event: 'p', stopReason: 'end_turn' }),
      two.record('session-update', { info: { model: 'new' } }),
      two.command('tidy', 'ask', { event: 'a' }),
      two.record('answer', { event: 'a', answer: 'allow-once', askedBy: 'guard' }),
      two.record('session-end', { event: 'end', time: NOON + 60_000 }),
    ];
    const shuffled = shuffle.map((index) => records[index]);
    while (shuffled.length > 0) storeRecords(db, shuffled.splice(0, size));
    const query = `session:${session}`;
    const events = list(query).map(({ position, session, ...row }) => row);
    return {
      events: events.sort((a, b) => a.id.localeCompare(b.id)),
      session: { ...sessionOf(session), id: '' },
      facets: facets(db, planQuery(db, query)),
    };
  };
  const indexes = [...Array(11).keys()];
  const expected = outcome(indexes, 11);
  expect(expected.session).toMatchObject({ title: 'Tidy up', model: 'new', events: 6, allowed: 1, prevented: 1 });
  expect(expected.events.find(({ id }) => id === 'm').summary).toBe('Hello');
  fc.assert(
    fc.property(fc.shuffledSubarray(indexes, { minLength: 11 }), fc.integer({ min: 1, max: 11 }), (shuffle, size) => {
      expect(outcome(shuffle, size)).toEqual(expected);
    }),
    { numRuns: 40 },
  );
});

test("the person comes from the token, and nobody writes into another's session or journal", () => {
  const mine = journalOf('mine');
  storeRecords(db, [mine.record('session-start', { event: 'e', info: { person: 'team-lead' } })], {
    person: 'android-dev',
  });
  expect(findEvent(db, 'e')).toMatchObject({ person: 'android-dev', info: { person: 'android-dev' } });
  const foreign = [
    journalOf('mine', 'other').command('ls'),
    journalOf('theirs', 'journal-mine').command('ls'),
    journalOf('server:x').command('ls'),
  ];
  const { stored, refused } = storeRecords(db, [...foreign, journalOf('own').command('ls')], { person: 'qa-eng' });
  expect(stored).toBe(1);
  expect(refused.map(({ record }) => record)).toEqual(foreign);
  expect(sessionOf('own').person).toBe('qa-eng');
});

test('thousands of events in one millisecond keep their order, and any time can be stored', () => {
  const { record } = journalOf('s');
  const texts = Array.from({ length: 2500 }, (_, index) => String(index));
  for (const part of [texts.slice(0, 1000), texts.slice(1000)])
    storeRecords(
      db,
      part.map((text) => record('message', { text, time: NOON })),
    );
  storeRecords(db, [record('message', { text: 'last', time: 8.64e15 }), record('message', { text: 'first', time: 0 })]);
  expect(list().map(({ summary }) => summary)).toEqual(['first', ...texts, 'last']);
});

test('a record that is nested too deeply to be kept is refused alone', () => {
  const { record, command } = journalOf('s');
  const input = JSON.parse('['.repeat(100_000) + ']'.repeat(100_000));
  const { stored, refused } = storeRecords(db, [record('tool', { input }), command('ls')]);
  expect([stored, refused.length]).toEqual([1, 1]);
});

test('a full disk stores nothing of the batch, and the same batch is stored once there is room', () => {
  const { record } = journalOf('s');
  const records = Array.from({ length: 50 }, () => record('message', { text: 'word '.repeat(2000) }));
  db.$client.pragma(`max_page_count = ${db.$client.pragma('page_count', { simple: true }) + 20}`);
  expect(() => storeRecords(db, records)).toThrow(/full/);
  expect(list()).toEqual([]);
  db.$client.pragma('max_page_count = 1000000');
  expect(storeRecords(db, records).stored).toBe(50);
  expect(list('word')).toHaveLength(50);
});

test("retention spares recent sessions and open incidents' evidence, and leaves no trace of the rest", () => {
  const [old, evidence, sample] = [journalOf('old'), journalOf('evidence'), journalOf('sample', 'j', Date.now())];
  storeRecords(db, [
    old.record('session-update', { info: { title: 'Old' } }),
    old.command('forgettable'),
    evidence.record('prompt', { text: 'the cause' }),
    evidence.command('the effect', 'deny'),
    sample.record('session-start', { info: { source: 'sample' } }),
  ]);
  storeNotice(db, 'team-lead', { code: 'test', text: 'recent' });
  expect(removeExpiredSessions(db, NOON + 60_000)).toBe(1);
  expect(removeSampleSessions(db)).toBe(1);
  expect(list().map(({ summary }) => summary)).toEqual(['the cause', 'the effect', 'recent']);
  expect(facets(db, planQuery(db, '')).total).toBe(3);
  expect(db.$client.prepare("select count(*) from words where words match 'forgettable'").pluck().get()).toBe(0);
  expect(db.$client.prepare('select count(*) from records').pluck().get()).toBe(4);
  db.$client.exec("update incidents set state = 'resolved'");
  expect(removeExpiredSessions(db, NOON + 60_000)).toBe(1);
});
