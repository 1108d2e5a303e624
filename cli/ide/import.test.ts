import { expect, test } from 'vitest';
import { SampleLog } from '../../e2e/support/sample-log';
import { Scratch } from '../../e2e/support/scratch';

const QUIET = '2026-03-09 10:00:00,000 [      1]   INFO - #c.i.p.i.b.AppStarter - IDE STARTED\n';

function logOf(command) {
  const log = new SampleLog();
  log.agent(`a-session-that-ran-${command}`).start('/home/dev/shop').run(command);
  return log.text;
}

const commands = async (scratch) => (await scratch.cli(['events', '--json', 'kind:command'])).stdout;

test('without arguments it offers the logs of JetBrains IDEs and Android Studio', async () => {
  using scratch = new Scratch();
  expect((await scratch.cli(['import'])).stderr).toContain('llm.agent.extended.logging');
  const mac = process.platform === 'darwin';
  const logs = (product) => (mac ? `../Library/Logs/${product}` : `../.cache/${product}/log`);
  scratch.write({
    [`${logs('JetBrains/IntelliJIdea2026.1')}/idea.log`]: QUIET,
    [`${logs('JetBrains/IntelliJIdea2026.1')}/acp/acp-transport.log`]: logOf('whoami'),
    [`${logs('Google/AndroidStudio2026.1')}/acp/acp-transport.1.log`]: logOf('uptime'),
  });
  expect((await scratch.cli(['import'], { input: 'n\n' })).stdout).toContain('AndroidStudio2026.1');
  expect(await commands(scratch)).toBe('');
  expect(await scratch.cli(['import'], { input: 'y\n' })).toMatchObject({ code: 0, stderr: '' });
  for (const command of ['whoami', 'uptime']) expect(await commands(scratch)).toContain(command);
});

test('a bad file is named, and the others are stored all the same', async () => {
  using scratch = new Scratch();
  scratch.write({ 'idea.log': QUIET, 'good.log': logOf('git push --force') });
  const { code, stdout, stderr } = await scratch.cli(['import', 'missing.log', '.', 'idea.log', 'good.log']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/a folder.*idea.log: it holds no ACP frames.*missing.log: there is no such file/s);
  expect(stdout).toContain("Today's policy would have stopped 1 action.");
  expect(JSON.parse(await commands(scratch))).toMatchObject({ outcome: 'observed', decision: 'ask' });
});
