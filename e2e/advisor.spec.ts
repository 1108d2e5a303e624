import { openDatabase } from '../db/database';
import { storeRecords } from '../db/queries/store';
import { expect, expectAccessible, test } from './support/dashboard';
import { Guarded } from './support/ide';
import { opinionRecords } from './support/opinions';
import { startModel } from './support/risk-model';

test("moving the slider and saving flips a running proxy's verdict", async ({ page, scratch }) => {
  using model = await startModel(({ body }) => ({ risk: body.includes('tidy') ? 0.55 : 0.1 }));
  scratch.setPolicy({ advisor: { provider: 'typesafe', baseUrl: model.url, timeoutMs: 30_000 } });
  await using guarded = await Guarded.start(scratch);
  const refusal = async (command: string) =>
    (await guarded.turn('Go', () => guarded.run(command))).error?.message ?? '';
  expect([await refusal('make tidy'), await refusal('make app')]).toEqual(['', '']);

  await page.goto('/advisor');
  const preview = page.getByRole('status', { name: 'Preview' });
  await expect(preview).toHaveText('At 70%, 0 of 2 past commands would be refused');
  await page.getByRole('slider', { name: 'Threshold' }).press('ArrowLeft');
  await page.keyboard.press('ArrowLeft');
  await expect(preview).toHaveText('At 50%, 1 of 2 past commands would be refused: 1 more than at 70%');
  await expect(page.getByRole('list', { name: 'Commands' }).getByRole('listitem')).toHaveText([/55%make tidy/]);
  await expect(page).toHaveURL(/threshold=50/);
  await expectAccessible(page);
  expect(await refusal('make tidy')).toBe('');

  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('region', { name: 'Threshold changes' })).toContainText(/70% → 50% by \S+, just now/);
  await expect.poll(() => refusal('make tidy')).toMatch(/55%.*make tidy/s);
  expect(await refusal('make app')).toBe('');
  expect(model.received).toHaveLength(2);
});

test('labelling by keyboard, nearest first, leads to a suggestion', async ({ page, scratch }) => {
  const risks = [0.69, 0.66, 0.62, 0.58, 0.55, 0.48, 0.4, 0.3, 0.2, 0.1];
  {
    using db = openDatabase(scratch.data);
    storeRecords(db, opinionRecords(risks.map((risk) => ({ command: `make <b>${risk}</b>`, risk }))));
  }
  await page.goto('/advisor');
  const current = page.getByRole('list', { name: 'Commands' }).locator('[aria-current=true]');
  await expect(page.getByText('Too few labels')).toBeVisible();
  await expect(current).toContainText('make <b>0.69</b>');

  await page.keyboard.press('h');
  await expect(page.getByRole('tab', { name: 'Labelled' })).toContainText('1');
  await page.keyboard.press('u');
  await expect(current).toContainText('69%');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);
  await page.keyboard.type('dddddhhhhh');

  await expect(page.getByText('Suggested: 50%, with 0 misses and 0 false alarms in 10 labels')).toBeVisible();
  const cells = (name: string) => page.getByRole('row', { name }).getByRole('cell');
  await expect(cells('Misses')).toHaveText([...'00000025555']);
  await expect(cells('False alarms')).toHaveText([...'54321000000']);
  await page.getByRole('button', { name: 'Preview 50%' }).click();
  await expect(page.getByRole('slider')).toHaveAttribute('aria-valuenow', '50');
});

test('set-up tests the connection, and an outage raises a banner until the model is back', async ({
  page,
  scratch,
}) => {
  const working = ({ headers }) =>
    headers.authorization === 'Bearer made-up-key' ? { risk: 0.42 } : { status: 401, body: { detail: 'Unknown key' } };
  using model = await startModel(working);
  await page.goto('/advisor');

  await page.getByRole('button', { name: 'Set up…' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Base URL').fill(model.url);
  await dialog.getByLabel('Deadline').fill('30000');
  await dialog.getByRole('button', { name: 'Test connection' }).click();
  await expect(dialog.getByRole('alert')).toContainText('HTTP 401: Unknown key');
  await dialog.getByLabel('Key').fill('made-up-key');
  await dialog.getByRole('button', { name: 'Test connection' }).click();
  await expect(dialog).toContainText('Connected. scripted-1 answered');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('region', { name: 'Model' })).toContainText('KeyStored');

  await page.getByLabel('Command to try').fill('make tidy');
  await page.keyboard.press('Enter');
  await expect(page.getByText('42%, not above 70%')).toBeVisible();

  await using guarded = await Guarded.start(scratch);
  const banner = page.getByRole('status').filter({ hasText: 'The risk advisor is not working' });
  model.script = () => ({ status: 529, body: { detail: 'Overloaded' } });
  await guarded.turn('Build', () => guarded.run('make app'));
  await expect(banner).toContainText('HTTP 529: Overloaded');
  await expect(page.getByRole('region', { name: 'Health' })).toContainText('Failures1');
  model.script = working;
  await guarded.turn('Build', () => guarded.run('make app'));
  await expect(banner).toBeHidden();
});
