import { statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startModel } from '../../e2e/support/risk-model';
import { Scratch } from '../../e2e/support/scratch';
import { createAdvisor } from './advisor';
import { findKey, storeKey } from './key';
import { formatRisk, isAbove, THRESHOLDS } from './risk';
import { serviceOf } from './service';
import { AdvisorSettings } from './settings';
import { startStandIn } from './stand-in';

const OUTAGE = () => ({ status: 529, body: { detail: 'Overloaded' } });

async function setUp(script, given = {}) {
  const scratch = new Scratch();
  const model = await startModel(script);
  onTestFinished(() => {
    vi.useRealTimers();
    model[Symbol.dispose]();
    scratch[Symbol.dispose]();
  });
  const settings = AdvisorSettings.parse({ provider: 'typesafe', baseUrl: model.url, timeoutMs: 30_000, ...given });
  const launch = () => {
    const advisor = createAdvisor({ folder: scratch.data, settings: () => settings, env: {} });
    return (command, more = {}) => advisor.consult({ command, cwd: '/project', session: 'one', ...more });
  };
  return { scratch, model, settings, launch, consult: launch() };
}

test('refuses above the threshold, with the percentage, the command and a way forward', async () => {
  const { consult } = await setUp(() => ({ risk: 0.78 }));
  const { opinion, verdict, notice } = await consult('make tidy');
  expect(verdict).toMatchObject({ decision: 'deny', rule: 'advisor.risk', target: 'make tidy' });
  expect(verdict.reason).toMatch(/78%.*Narrow the target.*by hand.*make tidy/);
  expect(opinion).toMatchObject({ outcome: 'above', risk: 0.78, threshold: 70, model: 'scripted-1', inputTokens: 25 });
  expect(notice).toBeUndefined();
});

test('asks instead if policy says so', async () => {
  const { consult } = await setUp(() => ({ risk: 0.78 }), { aboveThreshold: 'ask' });
  expect((await consult('make tidy')).verdict.decision).toBe('ask');
});

test.each(THRESHOLDS)('a risk of exactly %d percent is not above that threshold', async (threshold) => {
  const { consult } = await setUp(() => ({ risk: Number((threshold / 100).toFixed(1)) }), { threshold });
  expect(await consult('make tidy')).toMatchObject({ opinion: { outcome: 'below' }, verdict: undefined });
});

test('a percentage reads as above a threshold exactly when it is', () => {
  const near = fc.tuple(fc.constantFrom(...THRESHOLDS), fc.double({ min: -0.02, max: 0.02, noNaN: true }));
  fc.assert(
    fc.property(near, ([threshold, offset]) => {
      const risk = Math.min(1, Math.max(0, threshold / 100 + offset));
      expect(Number.parseFloat(formatRisk(risk)) > threshold).toBe(isAbove(risk, threshold));
    }),
  );
});

test('a repeat is cached, and meets the current threshold', async () => {
  const { consult, settings, model } = await setUp(() => ({ risk: 0.6 }));
  expect((await consult('make tidy')).verdict).toBeUndefined();
  settings.threshold = 50;
  const { opinion, verdict } = await consult('make tidy');
  expect(verdict.decision).toBe('deny');
  expect(opinion).toMatchObject({ cached: true, risk: 0.6, threshold: 50, inputTokens: undefined });
  expect(model.received).toHaveLength(1);
});

test('another session, folder or model is no repeat', async () => {
  const { consult, settings, model } = await setUp(() => ({ risk: 0.6 }));
  await consult('make tidy');
  await consult('make tidy', { session: 'two' });
  await consult('make tidy', { cwd: '/elsewhere' });
  settings.model = 'other';
  await consult('make tidy');
  expect(model.received).toHaveLength(4);
});

test('fails open, with one notice for each outage and session', async () => {
  const { consult, model } = await setUp(OUTAGE);
  const first = await consult('make a');
  expect(first).toMatchObject({ opinion: { outcome: 'failed' }, verdict: undefined });
  expect(first.opinion.risk).toBeUndefined();
  expect(first.notice).toMatch(/not working.*HTTP 529: Overloaded/);
  expect((await consult('make b')).notice).toBeUndefined();

  model.script = () => ({ risk: 0.1 });
  expect((await consult('make a')).opinion.outcome).toBe('below');
  model.script = OUTAGE;
  expect((await consult('make c')).notice).toBeDefined();
  expect((await consult('make c', { session: 'two' })).notice).toBeDefined();
});

test('fails closed if policy says so', async () => {
  const { consult } = await setUp(OUTAGE, { onFailure: 'deny' });
  const { verdict, notice } = await consult('make tidy');
  expect(verdict).toMatchObject({ decision: 'deny', rule: 'advisor.failed' });
  expect(notice).toContain('refused');
});

test('backs off after three failures, across processes, and comes back', async () => {
  const { launch, model } = await setUp(OUTAGE);
  vi.useFakeTimers({ toFake: ['Date'] });
  for (let i = 0; i < 3; i++) await launch()('make tidy');
  expect((await launch()('make tidy')).opinion).toMatchObject({
    outcome: 'failed',
    error: expect.stringContaining('Paused after 3 failures'),
  });
  expect(model.received).toHaveLength(3);

  vi.advanceTimersByTime(15_000);
  await launch()('make tidy');
  vi.advanceTimersByTime(15_000);
  await launch()('make tidy');
  expect(model.received).toHaveLength(4);

  model.script = () => ({ risk: 0.9 });
  vi.advanceTimersByTime(15_000);
  expect((await launch()('make tidy')).opinion.outcome).toBe('above');
  model.script = OUTAGE;
  for (let i = 0; i < 3; i++) await launch()('make tidy');
  expect(model.received).toHaveLength(8);
});

test('a pause lasts as long as the service asks, and a new key ends it', async () => {
  const { consult, model, scratch, settings } = await setUp(() => ({
    status: 429,
    body: {},
    headers: { 'retry-after': '60' },
  }));
  vi.useFakeTimers({ toFake: ['Date'] });
  for (let i = 0; i < 3; i++) await consult('make tidy');
  vi.advanceTimersByTime(59_000);
  await consult('make tidy');
  expect(model.received).toHaveLength(3);
  storeKey(scratch.data, serviceOf(settings), 'another-made-up-key');
  await consult('make tidy');
  expect(model.received).toHaveLength(4);
});

test('declined commands go to the user, and are no outage', async () => {
  const { consult } = await setUp(({ body }) => (body.includes('make') ? { status: 403, body: '' } : { risk: 0 }));
  for (const command of ['make a', 'make b', 'make c', 'make d']) {
    const { opinion, verdict, notice } = await consult(command);
    expect([opinion.outcome, verdict.decision, verdict.rule, notice]).toEqual([
      'declined',
      'ask',
      'advisor.declined',
      undefined,
    ]);
  }
});

test('cancellation is no failure, and stops a cached command too', async () => {
  const { consult, model } = await setUp(OUTAGE);
  for (let i = 0; i < 3; i++) {
    const cancel = new AbortController();
    model.script = () => void cancel.abort('stop');
    await expect(consult('make tidy', { signal: cancel.signal })).rejects.toBe('stop');
  }
  model.script = () => ({ risk: 0.1 });
  expect((await consult('make tidy')).opinion.outcome).toBe('below');
  await expect(consult('make tidy', { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
});

test('a stored key is private, and goes only where it was given for', async () => {
  const { consult, model, scratch, settings } = await setUp(() => ({ risk: 0.1 }));
  using elsewhere = await startModel(() => ({ risk: 0.1 }));
  storeKey(scratch.data, serviceOf(settings), 'made-up-key');
  expect(statSync(join(scratch.data, 'advisor-key.json')).mode & 0o077).toBe(0);
  await consult('make tidy');
  for (const change of [{ provider: 'openai' }, { baseUrl: `${model.url}/other` }, { baseUrl: elsewhere.url }]) {
    Object.assign(settings, { provider: 'typesafe' }, change);
    await consult('make tidy');
  }
  const sent = [...model.received, ...elsewhere.received].map(({ headers }) => headers.authorization);
  expect(sent).toEqual(['Bearer made-up-key', undefined, undefined, undefined]);
});

test.each([
  ['typesafe', { ACP_GUARD_ADVISOR_KEY: 'a\r\n', TYPESAFE_API_KEY: 'b' }, 'a'],
  ['typesafe', { ACP_GUARD_ADVISOR_KEY: '', TYPESAFE_API_KEY: 'b' }, 'b'],
  ['openai', { TYPESAFE_API_KEY: 'b', OPENAI_API_KEY: 'c' }, undefined],
  ['anthropic', { TYPESAFE_API_KEY: 'b', ANTHROPIC_API_KEY: 'd' }, undefined],
])('the key for %s in %j is %s', (provider, env, key) => {
  using scratch = new Scratch();
  expect(findKey(scratch.data, serviceOf({ provider }), env)?.value).toBe(key);
});

test('the stand-in names itself, and scores a command the same each time', async () => {
  await using standIn = await startStandIn();
  const { launch } = await setUp(OUTAGE, standIn.settings);
  const opinion = async (command) => (await launch()(command)).opinion;
  const purge = await opinion('make purge-archive');
  expect(purge.model).toContain('stand-in');
  expect(purge.risk).toBe((await opinion('make purge-archive')).risk);
  expect(purge.risk).toBeGreaterThan((await opinion('make test')).risk);
});
