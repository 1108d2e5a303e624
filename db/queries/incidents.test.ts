import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Scratch } from '../../e2e/support/scratch';
import { openDatabase } from '../database';
import { dropEmptyIncidents, openEvidence } from './incidents';
import { positionOf } from './load';
import { removeSampleSessions } from './remove';
import { storeRecords } from './store';
import { countIncidents, incidentsOpenedAfter, listIncidents, logOf, setIncidentState } from './triage';

function desk() {
  const scratch = new Scratch();
  const db = openDatabase(scratch.data);
  onTestFinished(() => {
    for (const each of [db, scratch]) each[Symbol.dispose]();
  });
  let seq = 0;
  const record = (event, body, session = 'app') => ({
    v: 1,
    journal: 'j',
    seq: ++seq,
    time: seq * 1000,
    session,
    event,
    ...body,
  });
  const store = (...records) => storeRecords(db, records);
  const start = (session, info) => store(record(`start ${session}`, { type: 'session-start', info }, session));
  start('app', { project: '/work/app' });
  const action = (event, outcome, verdict = {}, session = 'app') =>
    record(
      event,
      {
        ...{ type: 'action', gate: 'hook', layer: 'rule', outcome, action: { kind: 'command', command: 'true' } },
        verdict: { decision: 'deny', rule: 'r', reason: '', target: 't', ...verdict },
      },
      session,
    );
  const answer = (event, answer, askedBy = 'guard') => record(event, { type: 'answer', answer, askedBy });
  const list = (query = {}) => listIncidents(db, { order: 'latest', limit: 100, offset: 0, ...query });
  return { db, store, record, start, action, answer, list };
}

test('actions are grouped by rule, target and project', () => {
  const { store, start, action, list } = desk();
  start('site', { project: '/work/site' });
  store(action('a', 'prevented'), action('b', 'observed'), action('c', 'prevented', { target: 'u' }));
  store(action('d', 'prevented', { rule: 's' }), action('e', 'prevented', {}, 'site'));
  expect(list().map(({ event, count }) => [event, count])).toEqual([
    ['e', 1],
    ['d', 1],
    ['c', 1],
    ['b', 2],
  ]);
  expect(list({ order: 'urgent' })[0]).toMatchObject({ prevented: 1, observed: 1, firstAt: 3000, lastAt: 4000 });
  expect(list({ text: 'SITE r' })).toHaveLength(1);
  expect(list({ text: '%' })).toEqual([]);
});

test('what was allowed, is unknown, still waits or was only declined in the agent’s prompt opens none', () => {
  const { store, action, answer, list } = desk();
  const fine = { decision: 'allow', rule: 'default' };
  store(action('a', 'allowed', fine), action('b', 'observed', { unknown: true }));
  store(action('c', 'pending', { decision: 'ask' }), action('d', 'allowed', fine), answer('d', 'reject', 'agent'));
  expect(list()).toEqual([]);
  store(answer('c', 'allow-once'));
  expect(list()).toMatchObject([{ event: 'c', approved: 1, count: 1 }]);
});

test('a recurrence reopens a resolved incident, but not a false alarm', () => {
  const { db, store, action, answer, list } = desk();
  store(action('a', 'prevented'), action('b', 'prevented', { target: 'u' }));
  setIncidentState(db, [1], 'resolved', 'lead');
  setIncidentState(db, [2], 'false-alarm', 'lead');
  store(answer('a', 'reject'));
  expect(countIncidents(db, {})).toMatchObject({ open: 0, resolved: 1 });

  store(action('c', 'prevented'), action('d', 'prevented', { target: 'u' }));
  expect(list().map(({ state, count }) => [state, count])).toEqual([
    ['false-alarm', 2],
    ['open', 2],
  ]);
  expect(logOf(db, 1).map(({ kind, author }) => [kind, author])).toEqual([
    ['opened', null],
    ['state', 'lead'],
    ['reopened', null],
  ]);
  expect(incidentsOpenedAfter(db, 1, 10).map(({ incident, reopened }) => [incident.id, reopened])).toEqual([
    [2, false],
    [1, true],
  ]);
});

test('news that a stopped action got through after all reopens its incident', () => {
  const { db, store, action, list } = desk();
  store(action('a', 'prevented'));
  setIncidentState(db, [1], 'resolved', 'lead');
  store(action('a', 'observed'));
  expect(list()).toMatchObject([{ id: 1, state: 'open', prevented: 0, observed: 1 }]);
});

test('a repeat that is folded into its event reopens the incident too', () => {
  const { db, store, record, action, list } = desk();
  store(action('a', 'prevented'));
  setIncidentState(db, [1], 'resolved', 'lead');
  store(record('a', { type: 'repeat', count: 2 }));
  expect(list()).toMatchObject([{ id: 1, state: 'open' }]);
});

test('samples keep to incidents of their own, which are not announced and go with them', () => {
  const { db, store, start, action, list } = desk();
  start('sample', { project: '/work/app', source: 'sample' });
  store(action('a', 'prevented', {}, 'sample'), action('b', 'prevented'));
  expect([list().length, incidentsOpenedAfter(db, 0, 10).length]).toEqual([2, 1]);
  removeSampleSessions(db);
  expect(list()).toMatchObject([{ event: 'b', sample: false }]);
});

test('unresolved incidents name their evidence, and a resolved one is counted again when some goes', () => {
  const { db, store, action, list } = desk();
  store(action('a', 'prevented'), action('b', 'observed'), action('c', 'prevented', { target: 'u' }));
  setIncidentState(db, [1], 'resolved', 'lead');
  setIncidentState(db, [2], 'acknowledged', 'lead');
  expect(openEvidence(db)).toEqual([positionOf(db, 'c')]);
  db.$client.exec("delete from events where key = 'b'");
  dropEmptyIncidents(db);
  expect(list({ state: 'resolved' })).toMatchObject([{ event: 'a', prevented: 1, observed: 0 }]);
});

test('the counts do not depend on how records are batched', () => {
  const step = fc.record({
    event: fc.constantFrom('a', 'b', 'c'),
    outcome: fc.constantFrom('pending', 'prevented', 'observed', 'allow-once', 'reject'),
    target: fc.constantFrom('t', 'u'),
  });
  const { store, start, action, answer, list } = desk();
  let run = 0;
  fc.assert(
    fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
      const [together, apart] = [true, false].map((isBatch) => {
        const session = `run-${run++}.`;
        start(session, { project: session });
        const records = steps.map(({ event, outcome, target }) =>
          outcome === 'allow-once' || outcome === 'reject'
            ? { ...answer(event, outcome), session }
            : action(event, outcome, { decision: 'ask', target }, session),
        );
        for (const batch of isBatch ? [records] : records.map((record) => [record])) store(...batch);
        return list({ text: session }).map(({ target, prevented, observed, approved, event }) => [
          target,
          prevented,
          observed,
          approved,
          event,
        ]);
      });
      expect(apart).toEqual(together);
    }),
    { numRuns: 40 },
  );
});
