import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { locationsOn } from '../server/setup/locations';
import { expect, expectAccessible, test } from './support/dashboard';
import { SampleLog } from './support/sample-log';

const PROJECT = '/Users/android-dev/shop';

function sample(): string {
  const log = new SampleLog();
  const agent = log.agent('a-session-from-last-week').start(PROJECT);
  const end = agent.prompt('Point the build at the new SDK');
  const diff = { type: 'diff', path: `${PROJECT}/.idea/misc.xml`, oldText: 'a\nb\nc\n', newText: 'a\nb\nC\n' };
  agent.ask({ toolCallId: 'edit', kind: 'edit', content: [diff] })('yes');
  end();
  log.write('Indexing done', '#c.i.u.i.FileBasedIndex');
  return log.text;
}

test('the empty dashboard shows the entry that setup writes', async ({ page, scratch }) => {
  const { registry } = locationsOn({ ...scratch, platform: process.platform });
  scratch.write({ [registry]: '{"agents": {"acp.registry.gemini": {}}}' });
  await scratch.cli(['setup', '--yes']);
  const name = 'Gemini (guarded)';
  const written = JSON.parse(readFileSync(join(scratch.home, '.jetbrains/acp.json'), 'utf8')).agent_servers[name];

  await page.goto('/');
  await page.getByRole('combobox', { name: 'Agent' }).click();
  await page.getByRole('option', { name: 'Gemini CLI' }).click();
  const shown = async () => JSON.parse(await page.locator('pre', { hasText: name }).innerText()).agent_servers[name];
  expect(await shown()).toEqual(written);
  await page.getByRole('radio', { name: 'Zed' }).click();
  await expect.poll(shown).toEqual({ type: 'custom', ...written });
});

test('a dropped log is imported once, and a file that is no log says so', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByRole('button', { name: 'Import IDE logs' })).toBeVisible();
  const dataTransfer = await page.evaluateHandle((text) => {
    const files = { 'acp-transport.log': text, 'copy.log': text, '<b>notes.txt': 'hello' };
    const transfer = new DataTransfer();
    for (const [name, content] of Object.entries(files)) transfer.items.add(new File([content], name));
    return transfer;
  }, sample());
  await page.dispatchEvent('body', 'dragover', { dataTransfer });
  await expect(page.getByText('Drop to import')).toBeVisible();
  await page.dispatchEvent('body', 'drop', { dataTransfer });

  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText([
    /Imported 5 frames in 1 session.*would have stopped 1 action.*Skipped 1 log line/,
    /Nothing new/,
    /Nothing to import from <b>notes.txt/,
  ]);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Show sessions' }).click();
  await expect(page.getByRole('heading', { name: 'Point the build at the new SDK' })).toBeVisible();
});

test('a path opens in the chosen IDE at the changed line, and the choice is remembered', async ({ page, server }) => {
  await server.fetch('/import', { method: 'POST', body: sample() });
  const { items } = await server.api.events.list.query({ query: 'kind:write' });
  await page.goto(`/events?event=${items[0]?.id}`);
  await expect(page.getByRole('link', { name: 'Open in IntelliJ IDEA' }).first()).toBeVisible();
  await page.getByRole('button', { name: 'Choose the IDE' }).first().click();
  await page.getByRole('menuitemradio', { name: 'Zed' }).click();
  await page.reload();
  const link = page.getByRole('link', { name: 'Open in Zed' }).first();
  await expect(link).toHaveAttribute('href', `zed://file${PROJECT}/.idea/misc.xml:3`);
});
