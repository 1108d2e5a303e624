import type { Page } from '@playwright/test';
import { expect, expectAccessible, test } from './support/dashboard';
import { Guarded } from './support/ide';
import { Scratch } from './support/scratch';

/** Makes a token on the Team page, and returns what its holder is to be sent. */
async function invite(page: Page, name: string, role: string): Promise<string> {
  await page.getByRole('button', { name: 'New token…' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Name').fill(name);
  await dialog.getByRole('radio', { name: role }).click();
  await dialog.getByRole('button', { name: 'Create' }).click();
  const line = await dialog.locator('pre').innerText();
  await dialog.getByRole('button', { name: 'Done' }).click();
  return line;
}

test('an invited reviewer signs in, is offered no administration, and is out once revoked', async ({
  page,
  browser,
  server,
}) => {
  await page.goto('/team');
  const link = await invite(page, 'qa-eng', 'Reviewer');
  await expect(page.getByRole('row', { name: /qa-eng Reviewer/ })).toBeVisible();
  expect(page.url() + (await page.content())).not.toContain(link.split('=')[1]);

  await using context = await browser.newContext({ storageState: undefined });
  const reviewer = await context.newPage();
  await reviewer.goto(link);
  await reviewer.getByRole('link', { name: 'Advisor', exact: true }).click();
  await reviewer.getByRole('slider').press('ArrowLeft');
  await expect(reviewer.getByRole('button', { name: 'Reset' })).toBeVisible();
  await expect(reviewer.getByRole('button', { name: /Save|Set up/ })).toHaveCount(0);
  await reviewer.goto(`${server.address}/team?tab=tokens&invite=admin`);
  await expect(reviewer.getByText('No proxy has reported yet')).toBeVisible();
  await expect(reviewer.getByText(/New token|Tokens|Settings/)).toHaveCount(0);

  await page.getByRole('button', { name: 'Revoke the reviewer token of qa-eng' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await expect(page.getByRole('row', { name: /qa-eng/ })).toContainText('Revoked');
  await expectAccessible(page);
  await expect(reviewer.getByRole('heading', { name: 'Sign in to acp-guard' })).toBeVisible();
});

test("a proxy token's line enrols a developer, whose proxy is then listed", async ({ page }) => {
  using laptop = new Scratch();
  await page.goto('/team');
  const [_program, ...args] = (await invite(page, 'android-dev', 'Proxy')).split(' ');
  expect(await laptop.cli(args)).toMatchObject({ code: 0 });

  await using _guarded = await Guarded.start(laptop);
  await page.getByRole('tab', { name: 'Proxies' }).click();
  await expect(page.getByRole('row', { name: /android-dev/ })).toContainText(/Connected.*version 1.*none/);
});

test('retention deletes nothing before it is confirmed', async ({ page, server }) => {
  const days = async () => (await server.api.server.status.query()).retentionDays;
  await page.goto('/team?tab=settings');
  await expect(page.getByRole('region', { name: 'OTLP export' })).toContainText('Off');
  await page.getByLabel('Days to keep a session').fill('30');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toContainText('Delete sessions after 30 days?');
  expect(await days()).toBeNull();
  await page.getByRole('button', { name: 'Delete older sessions' }).click();
  await expect.poll(days).toBe(30);
});
