import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { journalled } from '../e2e/support/journal';
import { Scratch } from '../e2e/support/scratch';

test('stdio and the exit code pass through, and the record comes first', async () => {
  using scratch = new Scratch();
  scratch.write({ 'job.sh': 'cat; cat "$HOME"/.acp-guard/journals/* | grep -c job.sh >&2; exit 3' });
  expect(await scratch.cli(['exec', '--', 'sh', 'job.sh'], { input: 'hello' })).toEqual({
    code: 3,
    stdout: 'hello',
    stderr: '1\n',
  });
  expect(journalled(scratch, 'action')).toMatchObject([
    { gate: 'exec', outcome: 'allowed', action: { command: 'sh job.sh' } },
  ]);
});

test('arguments stay literal', async () => {
  using scratch = new Scratch();
  const { stdout } = await scratch.cli(['exec', '--', 'echo', 'a > .git/config', '$HOME', '--root']);
  expect(stdout).toBe('a > .git/config $HOME --root\n');
});

test.each([[['touch', '.git/marker']], [['sh', '-c', 'echo x > .git/marker']], [['echo x > .git/marker']]])(
  '%j is refused with 126',
  async (words) => {
    using scratch = new Scratch();
    const { code, stderr } = await scratch.cli(['exec', '--', ...words]);
    expect([code, existsSync(`${scratch.project}/.git/marker`)]).toEqual([126, false]);
    expect(stderr).toContain(`/events?event=${journalled(scratch, 'action')[0].event}`);
  },
);

test('with nobody to ask, ask is deny; the root context lets it pass', async () => {
  using scratch = new Scratch();
  scratch.write({ '.env': 'A=1' });
  expect((await scratch.cli(['exec', '--', 'cat', '.env'])).code).toBe(126);
  expect(journalled(scratch, 'action')).toMatchObject([{ verdict: { decision: 'deny' }, outcome: 'prevented' }]);
  expect(await scratch.cli(['exec', '--root', '--', 'cat', '.env'])).toMatchObject({ code: 0, stdout: 'A=1' });
});

test('an exception that holds once is spent by its first use', async () => {
  using scratch = new Scratch();
  const touch = () => scratch.cli(['exec', '--', 'touch', '.git/marker']);
  await touch();
  const { rule, target } = journalled(scratch, 'action')[0].verdict;
  scratch.setPolicy({ exceptions: [{ id: 'one', rule, target, once: true }] });
  expect((await Promise.all([touch(), touch()])).map(({ code }) => code).sort()).toEqual([0, 126]);
});

test('a missing program exits 127, and a signal as in a shell', async () => {
  using scratch = new Scratch();
  expect((await scratch.cli(['exec', '--', 'no-such-program'])).code).toBe(127);
  expect((await scratch.cli(['exec', '--', 'sh', '-c', 'kill -TERM $$'])).code).toBe(143);
});
