// A real proxy refuses, the dashboard's API allows, and the agent tries again. The IDE's terminal runs nothing.
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '../../db/database';
import { storeRecords } from '../../db/queries/store';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { startModel } from '../../e2e/support/risk-model';
import { Scratch } from '../../e2e/support/scratch';
import { PolicyService } from '../policy/service';
import { appRouter } from '../router';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });

async function desk(settings = {}) {
  const scratch = new Scratch();
  scratch.write({ 'gradle.properties': 'a=1\n', 'app/gradle.properties': 'b=1\n' });
  scratch.setPolicy(settings);
  const db = openDatabase(scratch.data);
  const policy = new PolicyService(db, scratch.data);
  const guarded = await Guarded.start(scratch);
  guarded.answer = 'reject_once';
  onTestFinished(async () => {
    await guarded.close();
    for (const each of [policy, db, scratch]) each[Symbol.dispose]();
  });
  const as = (role) =>
    appRouter.createCaller({ db, policy, folder: scratch.data, caller: { name: role, role } }).incidents;
  const passes = async (attempt) => !(await guarded.turn('Go on.', attempt)).error;
  /** Returns the id of the stopped event, once it is stored. */
  const refused = async (attempt) => {
    expect(await passes(attempt)).toBe(false);
    const { event } = journalled(scratch, 'action').at(-1);
    await eventually(async () => {
      storeRecords(db, journalled(scratch));
      expect((await as('admin').ofEvent({ event })).incident).toBeDefined();
    });
    return event;
  };
  /** The proxy follows the file a moment later. */
  const passesSoon = (attempt) => eventually(async () => expect(await passes(attempt)).toBe(true));
  return { scratch, db, policy, guarded, as, admin: as('admin'), passes, refused, passesSoon };
}

test('"allow once" lets one retry pass, and is then gone from the policy', async () => {
  const { scratch, db, policy, guarded, admin, passes, refused, passesSoon } = await desk();
  const write = () => guarded.write('gradle.properties', 'a=2\n');
  const event = await refused(write);
  await admin.allow({ event, once: true });
  await admin.allow({ event, once: true });
  expect(policy.current.policy.exceptions).toHaveLength(1);

  await passesSoon(write);
  expect(await passes(write)).toBe(false);
  storeRecords(db, journalled(scratch));
  await eventually(() => expect(policy.current.policy.exceptions).toEqual([]));
});

test('"allow in this project" holds for that file only, and a false alarm says who added it', async () => {
  const { guarded, admin, passes, refused, passesSoon } = await desk();
  const write = () => guarded.write('gradle.properties', 'a=2\n');
  const event = await refused(write);
  await admin.allow({ event, falseAlarm: true });
  await passesSoon(write);
  expect([await passes(write), await passes(() => guarded.write('app/gradle.properties', ''))]).toEqual([true, false]);

  const { incident, log } = await admin.get({ id: 1 });
  expect(incident.state).toBe('false-alarm');
  expect(log.map(({ kind, author }) => [kind, author])).toEqual([
    ['opened', null],
    ['allowed', 'admin'],
    ['state', 'admin'],
  ]);
});

test('a command that breaks several rules gets an exception for each, and they hold for no other command', async () => {
  const { guarded, admin, passes, refused, passesSoon } = await desk();
  const run = () => guarded.run('echo a=2 > gradle.properties && git push --force origin main');
  const event = await refused(run);
  expect((await admin.proposal({ event })).exceptions).toHaveLength(2);
  await admin.allow({ event, once: true });
  expect(await passes(() => guarded.run('echo a=3 > gradle.properties'))).toBe(false);
  await passesSoon(run);
  expect(await passes(run)).toBe(false);
});

test('widened to its target, an exception for a command also passes a file tool', async () => {
  const { guarded, admin, refused, passesSoon } = await desk();
  await admin.allow({ event: await refused(() => guarded.run('echo a=2 > gradle.properties')), anyCommand: true });
  await passesSoon(() => guarded.write('gradle.properties', 'a=3\n'));
});

test.each([
  ['a token', `git push --force https://dev:ghp_${'a1B2'.repeat(9)}@git.example.com/app.git main`],
  ['a value for a secret file', 'echo "STORE_PASSWORD=a1B2a1B2" >> local.properties'],
])('a command whose record lacks %s can be allowed, and the secret stays out of the policy', async (_name, command) => {
  const { policy, guarded, admin, refused, passesSoon } = await desk();
  await admin.allow({ event: await refused(() => guarded.run(command)), once: true });
  expect(policy.current.text).toContain('[redacted]');
  expect(policy.current.text).not.toContain('a1B2');
  await passesSoon(() => guarded.run(command));
});

test('a refusal of the advisor can be allowed, for that command only', async () => {
  using model = await startModel(() => ({ risk: 0.9 }));
  const { guarded, admin, passes, refused, passesSoon } = await desk({
    advisor: { provider: 'typesafe', baseUrl: model.url, timeoutMs: 60_000 },
  });
  const run = () => guarded.run(`./reset-staging.sh --token ghp_${'a1B2'.repeat(9)}`);
  await admin.allow({ event: await refused(run) });
  await passesSoon(run);
  expect(await passes(() => guarded.run('./reset-production.sh'))).toBe(false);
});

test('a locked verdict is never offered, and a reviewer can triage but not allow', async () => {
  const { scratch, policy, guarded, as, admin, refused } = await desk();
  const locked = await refused(() => guarded.write(`${scratch.data}/policy.json`, '{}'));
  expect((await admin.ofEvent({ event: locked })).offer).toMatchObject({
    kind: 'none',
    why: expect.stringMatching(/locked/),
  });
  await expect(admin.allow({ event: locked })).rejects.toThrow(/locked/);

  const event = await refused(() => guarded.write('gradle.properties', ''));
  const reviewer = as('reviewer');
  expect(await reviewer.proposal({ event })).toMatchObject({
    kind: 'exception',
    obstacle: expect.stringMatching(/admin/),
  });
  await expect(reviewer.allow({ event })).rejects.toThrow(/admin/);
  expect(await reviewer.setState({ ids: [1, 2], state: 'resolved' })).toEqual({ changed: 2 });
  expect(policy.current.policy.exceptions).toEqual([]);
});

test('a verdict without a target is not answered with an exception to the whole rule', async () => {
  const { db, admin } = await desk({ allowed: { fetchDomains: ['example.com'] } });
  storeRecords(db, [
    {
      ...{ v: 1, journal: 'j', seq: 1, time: 1, session: 's', event: 'e', type: 'action' },
      ...{ gate: 'hook', layer: 'rule', outcome: 'prevented', action: { kind: 'fetch', url: 'two addresses' } },
      verdict: { decision: 'deny', rule: 'allowed.domain', reason: '' },
    },
  ]);
  await expect(admin.allow({ event: 'e' })).rejects.toThrow(/No narrow exception/);
});

test('a host that the sandbox refused is added to its list, but not for sample data', async () => {
  const { db, policy, admin } = await desk();
  for (const source of ['live', 'sample']) {
    const envelope = { v: 1, journal: source, time: 1, session: source };
    storeRecords(db, [
      { ...envelope, seq: 1, event: 'start', type: 'session-start', info: { source } },
      {
        ...{
          ...envelope,
          seq: 2,
          event: source,
          type: 'action',
          gate: 'sandbox',
          layer: 'sandbox',
          outcome: 'prevented',
        },
        action: { kind: 'connect', host: `${source}.example.com`, port: 443 },
        verdict: { decision: 'deny', rule: 'sandbox.host', reason: '' },
      },
    ]);
  }
  await admin.allow({ event: 'live' });
  await expect(admin.allow({ event: 'sample' })).rejects.toThrow(/Sample data/);
  expect(policy.current.policy.sandbox.allowedDomains).toEqual(['live.example.com:443']);
});
