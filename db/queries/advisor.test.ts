import { expect, onTestFinished, test } from 'vitest';
import { opinionRecords } from '../../e2e/support/opinions';
import { Scratch } from '../../e2e/support/scratch';
import { isAbove, THRESHOLDS } from '../../proxy/advisor/risk';
import { openDatabase } from '../database';
import { changingSides, distribution, health, labelledScores, outages, setLabel, unlabelled } from './advisor';
import { removeSampleSessions } from './remove';
import { storeRecords } from './store';

const ALL = { limit: 1000 };

function setUp(opinions, info) {
  const scratch = new Scratch();
  const db = openDatabase(scratch.data);
  onTestFinished(() => {
    db[Symbol.dispose]();
    scratch[Symbol.dispose]();
  });
  storeRecords(db, opinionRecords(opinions, info));
  return db;
}

test('for each pair of thresholds, the preview holds exactly what the proxy would treat differently', () => {
  const risks = [...Array.from({ length: 21 }, (_, step) => step / 20), 0.7000001, 0.2999999, 0.1 + 0.2];
  const db = setUp(risks.map((risk) => ({ command: `make ${risk}`, risk })));
  const { bins, zeros } = distribution(db);
  expect(bins.reduce((sum, { count }) => sum + count, zeros)).toBe(risks.length);
  for (const to of THRESHOLDS) {
    const above = bins.filter(({ from }) => from >= to).reduce((sum, { count }) => sum + count, 0);
    expect(above).toBe(risks.filter((risk) => isAbove(risk, to)).length);
    for (const from of THRESHOLDS) {
      const expected = risks.filter((risk) => isAbove(risk, from) !== isAbove(risk, to));
      const listed = changingSides(db, from, to, ALL).map(({ risk }) => risk);
      expect(listed).toEqual(expected.sort((a, b) => (to < from ? a - b : b - a)));
    }
  }
});

test('repeats share a row, a failure is no score, and models can be told apart', () => {
  const db = setUp([
    { command: 'make a', risk: 0.6 },
    { command: 'make a', risk: 0.6, cached: true },
    { command: 'make b', risk: 0.6, model: 'other' },
    { command: 'make c', outcome: 'failed' },
  ]);
  expect(changingSides(db, 70, 0, { ...ALL, model: 'scripted-1' })).toMatchObject([{ command: 'make a', runs: 2 }]);
  const { bins, zeros, models } = distribution(db, 'other');
  expect([bins.filter(({ count }) => count), zeros]).toEqual([[{ from: 55, to: 60, count: 1 }], 0]);
  expect(models.sort()).toEqual(['other', 'scripted-1']);
});

test('labelling starts nearest the threshold, and a label covers each run with the latest score', () => {
  const scores = { far: 0.1, above: 0.74, near: 0.68, below: 0.6 };
  const first = Object.entries(scores).map(([command, risk]) => ({ command, risk }));
  const db = setUp([...first, { command: 'near', risk: 0.69 }, { command: 'near', outcome: 'failed' }]);
  const queue = () => unlabelled(db, 70, ALL).map(({ command }) => command);
  expect(queue()).toEqual(['near', 'above', 'below', 'far']);

  const [{ subject }] = unlabelled(db, 70, ALL);
  setLabel(db, subject, 'harmless', 'qa-eng');
  setLabel(db, subject, 'destructive', 'qa-eng');
  expect(queue()).toEqual(['above', 'below', 'far']);
  expect(labelledScores(db)).toMatchObject([{ risk: 0.69, label: 'destructive' }]);
  setLabel(db, subject, null, 'qa-eng');
  expect(labelledScores(db)).toEqual([]);
  expect(setLabel(db, 'unknown', 'harmless', 'qa-eng')).toBe(false);
});

test('health counts failures and tokens, and times only answers', () => {
  const db = setUp([
    ...[100, 200, 900].map((latencyMs) => ({
      command: 'make',
      risk: 0.1,
      latencyMs,
      inputTokens: 10,
      outputTokens: 2,
    })),
    { command: 'make', risk: 0.1, cached: true },
    { command: 'make', outcome: 'failed', latencyMs: 3000 },
  ]);
  const counts = { opinions: 5, failed: 1, declined: 0, cached: 1, inputTokens: 30, outputTokens: 6 };
  expect(health(db, 0)).toEqual({ ...counts, latencyMs: { median: 200, p95: 900 } });
  expect(health(db, Date.now() + 60_000).opinions).toBe(0);
});

test("an outage ends with its own machine's next answer, not with another's or the cache's", () => {
  const failed = { command: 'make', outcome: 'failed', error: 'No key.' };
  const rated = { command: 'make', risk: 0.1 };
  const db = setUp([rated, failed, { ...rated, cached: true }], { person: 'qa-eng' });
  storeRecords(db, opinionRecords([failed, rated], { person: 'android-dev' }));
  storeRecords(db, opinionRecords([failed], { source: 'sample' }));
  expect(outages(db, 0)).toMatchObject([{ person: 'qa-eng', error: 'No key.' }]);
});

test('opinions go with their events', () => {
  const db = setUp([{ command: 'make', risk: 0 }], { source: 'sample' });
  removeSampleSessions(db);
  expect(distribution(db)).toMatchObject({ zeros: 0, models: [] });
});
