import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, expectAccessible, test } from './support/dashboard';
import { Endpoint } from './support/endpoint';
import { Guarded } from './support/ide';

const rowsOf = (page) => page.getByRole('list', { name: 'Incidents' }).getByRole('listitem');
const detailOf = (page) => page.getByRole('region', { name: /^Incident \d+$/ });
const passes = async (guarded, attempt) => !(await guarded.turn('Try again.', attempt)).error;

test('an incident tells what was asked, tried and done next, and is triaged by keyboard', async ({
  page,
  samples: _,
}) => {
  await page.goto('/');
  await expect(page.getByRole('list', { name: 'Open incidents' }).getByRole('listitem').first()).toContainText(
    'Not prevented',
  );
  await page.getByRole('link', { name: /^See all \d+/ }).click();
  await expect(rowsOf(page).first()).toContainText('gradle.properties');
  const count = await rowsOf(page).count();

  await page.keyboard.press('j');
  const detail = detailOf(page);
  await expect(detail).toContainText('The release build dies with an OutOfMemoryError');
  await expect(detail).toContainText('is protected, so I will leave it alone');
  await expect(detail).toContainText('Sample data never changes your policy');
  await detail.getByRole('table').getByRole('row').last().click();
  await expect(detail).toContainText('Hikers lose signal');
  await expectAccessible(page);
  await page.reload();
  await expect(detail).toContainText('Hikers lose signal');

  await page.keyboard.press('n');
  await page.keyboard.type('CI sets the heap size.');
  await page.keyboard.press('Control+Enter');
  await expect(detail.getByRole('listitem').filter({ hasText: 'CI sets the heap size.' })).toBeVisible();
  await page.keyboard.press('Escape');
  await page.keyboard.press('a');
  await expect(detail).toContainText('acknowledged it');
  await expect(rowsOf(page)).toHaveCount(count - 1);

  // The next one is the one that followed it in the list.
  await page.keyboard.press('j');
  await expect(rowsOf(page).first()).toHaveAttribute('aria-current', 'true');
  await page.keyboard.press('x');
  await rowsOf(page).nth(1).getByRole('checkbox').click();
  await page.getByRole('tabpanel').getByRole('button', { name: 'Resolve' }).click();
  await expect(page.getByRole('tab', { name: 'Resolved 2' })).toBeVisible();

  await page.getByRole('searchbox').fill('pre-commit');
  await expect(rowsOf(page)).toHaveCount(1);
  await page.getByRole('searchbox').fill('nothing like it');
  await page.getByRole('button', { name: 'Clear the filters' }).click();
  await expect(rowsOf(page)).toHaveCount(count - 3);

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 420, height: 800 });
  await expectAccessible(page);
  expect(await detail.evaluate((pane) => pane.scrollWidth - pane.clientWidth)).toBe(0);
});

test('a blocked write is allowed once, recurs, and is then a false alarm with an exception', async ({
  page,
  scratch,
}) => {
  scratch.write({ 'gradle.properties': 'heap=2g\n' });
  await using guarded = await Guarded.start(scratch);
  const write = () => guarded.write('gradle.properties', 'heap=4g\n');
  await page.goto('/incidents');
  await expect(page.getByText('No open incidents')).toBeVisible();
  expect(await passes(guarded, write)).toBe(false);
  await expect(rowsOf(page)).toHaveCount(1);

  await page.goto(/\[Details\]\((.+?)\)/.exec(guarded.chat)[1]);
  await page.getByRole('button', { name: 'Allow once' }).click();
  await expect.poll(() => passes(guarded, write)).toBe(true);
  await expect(page.getByRole('button', { name: 'Allow once' })).toBeVisible();
  await page.getByRole('link', { name: /^Incident #1/ }).click();
  await page.getByRole('button', { name: 'Resolve' }).click();
  await expect(detailOf(page)).toContainText('resolved it');

  expect(await passes(guarded, write)).toBe(false);
  await expect(detailOf(page)).toContainText('Reopened, since it happened again');
  await page.getByRole('button', { name: 'False alarm' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText(`${scratch.project}/gradle.properties`);
  await expect(dialog).toContainText('Judged again on this machine');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Mark and allow' }).click();
  await expect(detailOf(page)).toContainText('marked it as a false alarm');
  await expect.poll(() => passes(guarded, write)).toBe(true);

  await detailOf(page).getByRole('link', { name: 'See the policy' }).click();
  await page.getByRole('button', { name: 'Remove the exception to path.protected' }).click();
  await expect.poll(() => passes(guarded, write)).toBe(false);
});

test('the report stands alone, keeps the agent’s text as text, and holds no secret', async ({
  page,
  scratch,
  browser,
}) => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  scratch.write({ '.github/workflows/ci.yml': `# far from the change\n${'#\n'.repeat(9)}run: build\n` });
  await using guarded = await Guarded.start(scratch);
  await guarded.turn(`<script>document.title = 'ran'</script> Deploy with ${token}.`, async () => {
    await guarded.write('.github/workflows/ci.yml', `# far from the change\n${'#\n'.repeat(9)}run: deploy\u202e\n`);
    guarded.say('<img src="picture.png"> I may not edit the workflow.');
  });
  await page.goto('/incidents');
  await rowsOf(page).first().click();
  await expect(detailOf(page)).toContainText('I may not edit');
  await page.getByRole('textbox', { name: 'Note' }).fill(`Rotate ${token}`);
  await page.getByRole('button', { name: 'Add note' }).click();
  await expect(detailOf(page)).toContainText('Rotate [redacted]');

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Report' }).click(),
  ]);
  expect(download.suggestedFilename()).toBe('incident-1.html');
  const html = readFileSync(await download.path(), 'utf8');
  for (const withheld of [token, scratch.home, 'far from the change', '\u202e']) expect(html).not.toContain(withheld);

  await using outsider = await browser.newContext({ offline: true });
  const report = await outsider.newPage();
  await report.setContent(html);
  await expect(report.locator('script, img, link, a')).toHaveCount(0);
  await expect(report.locator('ins')).toHaveText('+run: deploy‹U+202E›');
  await expect(report.getByRole('main')).toContainText(/<script>.*<img src.*Rotate/s);
  await expectAccessible(report);
});

test('a host that the sandbox refused is allowed from its incident, and then reached', async ({ page, scratch }) => {
  const missing = ['bwrap', 'socat', 'rg', 'curl'].filter((name) => spawnSync('which', [name]).status !== 0);
  test.skip(missing.length > 0, `Install ${missing.join(', ')} to run it.`);
  await using site = createServer((_request, response) => response.end('reached')).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const host = `127.0.0.1:${site.address().port}`;
  scratch.setPolicy({ sandbox: { runtime: 'os' } });
  const proxy = scratch.spawn(['run', '--', process.execPath, join(import.meta.dirname, 'support/script-agent.mjs')]);
  const closed = once(proxy, 'close');
  await using _ending = { [Symbol.asyncDispose]: () => Promise.all([proxy.stdin.end(), closed]) };
  const ide = new Endpoint(proxy.stdout, proxy.stdin);
  await ide.request('initialize', { protocolVersion: 1 });
  await ide.request('session/new', { cwd: scratch.project, mcpServers: [] });
  const visit = async () =>
    (await ide.request('_run', { prompt: [{ text: `curl -sf http://${host}/` }] })).result._meta.stdout;
  expect(await visit()).toBe('');

  await page.goto('/incidents');
  await rowsOf(page).filter({ hasText: host }).click();
  await page.getByRole('button', { name: 'Allow this host…' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Allow the host' }).click();
  await expect(detailOf(page)).toContainText('The policy now allows this.');
  await expect.poll(visit).toBe('reached');
});
