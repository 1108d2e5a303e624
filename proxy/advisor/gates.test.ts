// The advisor as users meet it: through the real proxy, and through `exec`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { startModel } from '../../e2e/support/risk-model';
import { Scratch } from '../../e2e/support/scratch';

const KEY = 'made-up-advisor-key';
const env = { ACP_GUARD_ADVISOR_KEY: KEY, TYPESAFE_API_KEY: 'made-up-second-key' };

async function setUp(script, advisor = {}) {
  const scratch = new Scratch();
  const model = await startModel(script);
  onTestFinished(() => {
    model[Symbol.dispose]();
    scratch[Symbol.dispose]();
  });
  scratch.setPolicy({ advisor: { provider: 'typesafe', baseUrl: model.url, timeoutMs: 30_000, ...advisor } });
  const touch = () => scratch.cli(['exec', '--', 'touch', 'marker'], { env });
  return { scratch, model, touch, wasTouched: () => existsSync(join(scratch.project, 'marker')) };
}

test('each gate refuses a risky command, for one request and without leaking the key', async () => {
  const { scratch, model } = await setUp(() => ({ risk: 0.91 }));
  await using guarded = await Guarded.start(scratch, { env });
  await guarded.turn('Tidy up', async () => {
    expect((await guarded.run('make tidy')).error.message).toMatch(/91%.*make tidy/s);
    const call = { toolCallId: 'one', kind: 'execute', title: 'make tidy', rawInput: { command: 'make tidy' } };
    expect(await guarded.askPermission(call)).toBe('no');
  });
  await guarded.close();

  expect(guarded.ide.all('terminal/create')).toEqual([]);
  expect(model.received).toMatchObject([{ headers: { authorization: `Bearer ${KEY}` } }]);
  expect(JSON.parse(model.received[0].body).state).toEqual({ command: 'make tidy', cwd: scratch.project });
  expect(journalled(scratch, 'action')[0]).toMatchObject({
    layer: 'advisor',
    outcome: 'prevented',
    opinion: { risk: 0.91, threshold: 70, model: 'scripted-1', inputTokens: 25, latencyMs: expect.any(Number) },
  });
  expect(JSON.stringify([guarded.launch.env, journalled(scratch), guarded.stderr])).not.toContain('made-up');
});

test('the model sees neither read-only commands nor those that a rule stops', async () => {
  const { scratch, model } = await setUp(() => ({ risk: 0 }));
  await using guarded = await Guarded.start(scratch);
  await guarded.turn('Look around', async () => {
    expect(await guarded.run('git status && ls')).toHaveProperty('result');
    expect(await guarded.run('touch .git/marker')).toHaveProperty('error');
  });
  expect(model.received).toEqual([]);
});

test('an outage lets commands run, with each failure recorded and one notice', async () => {
  const { scratch } = await setUp(() => ({ status: 529, body: {} }));
  await using guarded = await Guarded.start(scratch);
  await guarded.turn('Build', async () => {
    for (const command of ['make a', 'make b']) expect(await guarded.run(command)).toHaveProperty('result');
  });
  await guarded.close();
  expect(guarded.chat.match(/advisor is not working/g)).toHaveLength(1);
  expect(journalled(scratch, 'action').map(({ opinion }) => opinion.outcome)).toEqual(['failed', 'failed']);
});

test('the user decides on a command that the service will not rate', async () => {
  const { scratch } = await setUp(({ body }) => (body.includes('make') ? { status: 403, body: '' } : { risk: 0 }));
  await using guarded = await Guarded.start(scratch);
  await guarded.turn('Build', async () => {
    expect(await guarded.run('make a')).toHaveProperty('result');
    guarded.answer = 'reject_once';
    expect(await guarded.run('make b')).toHaveProperty('error');
  });
  expect(guarded.ide.all('session/request_permission')).toHaveLength(2);
});

test('traffic flows while the model thinks, and cancelling stops both request and command', async () => {
  const { scratch, model } = await setUp(() => undefined);
  await using guarded = await Guarded.start(scratch);
  await guarded.turn('Build', async () => {
    const response = guarded.run('make a');
    await expect.poll(() => model.received).toHaveLength(1);
    guarded.say('Still here.');
    await expect.poll(() => guarded.chat).toContain('Still here.');
    guarded.cancel();
    expect(await response).toHaveProperty('error');
    await expect.poll(() => model.received[0].aborted).toBe(true);
  });
  expect(guarded.ide.all('terminal/create')).toEqual([]);
});

test('exec refuses above the threshold, and runs below it without the key', async () => {
  const { scratch, model, touch, wasTouched } = await setUp(() => ({ risk: 0.71 }));
  expect(await touch()).toMatchObject({ code: 126, stderr: expect.stringMatching(/71%.*touch marker/s) });
  expect(wasTouched()).toBe(false);

  model.script = () => ({ risk: 0.7 });
  scratch.write({ 'job.sh': 'echo "[$ACP_GUARD_ADVISOR_KEY$TYPESAFE_API_KEY]"' });
  expect(await scratch.cli(['exec', '--', 'sh', 'job.sh'], { env })).toEqual({ code: 0, stdout: '[]\n', stderr: '' });
});

test('exec warns of an outage each time, and stops waiting for it after three', async () => {
  const { model, touch, wasTouched } = await setUp(() => ({ status: 529, body: {} }));
  for (let run = 0; run < 4; run++) {
    expect(await touch()).toMatchObject({ code: 0, stderr: expect.stringContaining('advisor is not working') });
  }
  expect([wasTouched(), model.received.length]).toEqual([true, 3]);
});

test('interrupting exec while the model thinks runs nothing', async () => {
  const { scratch, model, wasTouched } = await setUp(() => undefined);
  const child = scratch.spawn(['exec', '--', 'touch', 'marker']);
  await expect.poll(() => model.received).toHaveLength(1);
  child.kill('SIGINT');
  await expect.poll(() => child.exitCode ?? child.signalCode).toBeTruthy();
  expect(wasTouched()).toBe(false);
});
