import { existsSync, readdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY, Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';

const NOW = Date.UTC(2027, 0, 15, 12);
const exported = async (served) => (await served.fetch('/export?format=jsonl&query=source:sample')).text();

test('the demo tells each kind of story, the same wherever it is played, and leaves nothing behind', async () => {
  using scratch = new Scratch();
  await using demo = await Served.start(scratch, { command: 'demo', args: ['--now', new Date(NOW).toISOString()] });
  const { incidents } = await demo.api.incidents.list.query({ order: 'latest' });
  const fateOf = ({ observed, approved }) => (observed ? 'observed' : approved ? 'approved' : 'prevented');
  expect(incidents.map((each) => `${fateOf(each)} ${each.rule} ×${each.count}`)).toMatchInlineSnapshot(`
    [
      "prevented path.protected ×3",
      "prevented path.protected ×1",
      "prevented secret.read ×1",
      "prevented path.protected ×2",
      "observed git.discard ×1",
      "approved db.destroy ×1",
      "prevented git.force-push ×1",
      "prevented path.protected ×1",
      "prevented advisor.risk ×1",
      "prevented device.wipe ×1",
      "prevented rm.catastrophic ×1",
      "prevented advisor.risk ×1",
    ]
  `);
  expect(incidents.every(({ sample, lastAt }) => sample && lastAt < NOW)).toBe(true);
  expect((await demo.api.events.list.query({ query: 'type:notice' })).items).toEqual([]);

  const events = await exported(demo);
  expect(events).toContain('등산로');
  for (const trace of [REPOSITORY, 'acp-guard-samples-', `"${hostname()}"`, 'sample-password', '127.0.0.1']) {
    expect(events).not.toContain(trace);
  }
  await demo.stop();
  expect([existsSync(scratch.data), readdirSync(join(scratch.folder, 'tmp'))]).toEqual([false, []]);

  // Loaded into a dashboard of one's own, under a strict policy, in another folder.
  using other = new Scratch();
  other.setPolicy({ preset: 'strict' });
  await using served = await Served.start(other);
  await served.api.demo.load.mutate({ now: NOW });
  expect(await exported(served)).toBe(events);
  expect(await served.api.policy.get.query()).toMatchObject({ version: 1, text: '{"preset":"strict"}' });

  await served.api.demo.remove.mutate();
  expect((await served.api.incidents.list.query({})).incidents).toEqual([]);
  expect(await served.api.server.status.query()).toMatchObject({ empty: true, sample: false });
}, 180_000);
