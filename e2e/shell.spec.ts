import { expect, expectAccessible, test } from './support/dashboard';
import { Served } from './support/server';

test.describe('signed out', () => {
  test.use({ signedIn: false });

  test('the link in the chat opens its event once any tab has signed in', async ({
    page,
    context,
    server,
    guarded,
  }) => {
    await guarded.turn('Raise the heap', () => guarded.write('gradle.properties', 'heap=6g\n'));
    await expect.poll(() => guarded.chat).toContain('/events?event=');
    await page.goto(/http:[^\s)]+/.exec(guarded.chat)[0]);
    await expect(page.getByRole('heading', { name: 'Sign in to acp-guard' })).toBeVisible();
    await expectAccessible(page);

    const other = await context.newPage();
    await other.goto(server.link);
    await expect(other.getByRole('heading', { name: 'Overview' })).toBeVisible();
    expect(other.url()).toBe(`${server.address}/`);
    await expect(page.getByRole('heading', { name: /tried to create gradle.properties/ })).toBeVisible();

    await other.getByRole('button', { name: 'Account' }).click();
    await other.getByRole('menuitem', { name: 'Sign out' }).click();
    await expect(page.getByRole('heading', { name: 'Sign in to acp-guard' })).toBeVisible();
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(server.token);
  });

  test('a wrong token is refused, and a revoked one signs out', async ({ page, server }) => {
    await page.goto('/sessions');
    const signIn = async (text) => {
      await page.getByLabel('Sign-in link or token').fill(text);
      await page.getByRole('button', { name: 'Sign in' }).click();
    };
    await signIn('틀린 token');
    await expect(page.getByText('The server does not accept that token')).toBeVisible();

    const { secret, id } = await server.api.tokens.create.mutate({ name: 'lead', role: 'reviewer' });
    await signIn(` ${server.address}/#token=${secret} `);
    await expect(page.getByRole('contentinfo')).toContainText('Connected');
    await expect(page.getByRole('heading', { name: 'No sessions yet' })).toBeVisible();
    await expect(page.getByRole('button', { name: 'Load sample sessions' })).toBeHidden();

    await server.api.tokens.revoke.mutate({ id });
    await expect(page.getByText('The server does not accept that token')).toBeVisible();
  });
});

test('an empty dashboard says how to connect, and loads and removes the samples', async ({ page }) => {
  await page.goto('/');
  await expect(page.getByRole('region', { name: 'Connect an IDE' })).toContainText('acp-guard setup');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Load sample sessions' }).click();
  await expect(page.getByRole('region', { name: 'Top rules' })).toContainText('path.protected', { timeout: 90_000 });
  await page.getByRole('button', { name: 'Remove the sample data' }).click();
  await expect(page.getByRole('heading', { name: 'No sessions yet' })).toBeVisible();
});

test('the rail leads to every page, also after a page has stood idle', async ({ page }) => {
  await page.clock.install();
  await page.goto('/policy?tab=exceptions');
  await expect(page.getByRole('contentinfo')).toContainText('Connected');
  await page.clock.runFor(60_000);
  for (const name of ['Advisor', 'Team', 'Overview', 'Sessions', 'Events', 'Incidents', 'Policy']) {
    await page.getByRole('navigation').getByRole('link', { name }).click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(name);
  }
});

test('every number on the overview leads to just those events', async ({ page, guarded }) => {
  await guarded.turn('Tidy up', async () => {
    await guarded.write('gradle.properties', 'a=1\n');
    await guarded.write('.idea/misc.xml', '<a/>\n');
    await guarded.run('ls');
  });
  await page.goto('/');
  await expect(page.getByRole('region', { name: 'Connected proxies' })).toContainText('1 connected');
  await expect(page.getByRole('link', { name: /^Open incidents 2/ })).toBeVisible();
  for (const [name, count] of [
    ['Blocked 2', '2 events'],
    ['Allowed 1', '1 event'],
    ['3 actions', '3 events'],
    ['path.protected 2', '2 events'],
  ]) {
    await page.getByRole('link', { name, exact: true }).click();
    await expect(page.getByText(count, { exact: true })).toBeVisible();
    await page.goBack();
  }
});

test('the keyboard reaches the palette, the help, the search and the theme', async ({ page, guarded }) => {
  await guarded.turn('Migrate to Compose', () => guarded.say('Done.'));
  await page.goto('/');
  await expect(page.getByRole('contentinfo')).toContainText('Connected');
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await page.keyboard.press('Control+k');
  await page.keyboard.type('dark');
  await page.keyboard.press('Enter');
  await page.reload();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(30, 31, 34)');

  await page.getByRole('button', { name: 'Command palette' }).click();
  await page.keyboard.type('compose');
  await expect(page.getByRole('option', { name: /Migrate to Compose/ })).toBeVisible();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'Migrate to Compose' })).toBeVisible();
  await page.keyboard.press('/');
  await expect(page.getByLabel('Filter sessions')).toBeFocused();
});

test('a page says when the server is gone, and catches up when it is back', async ({
  page,
  scratch,
  server,
  guarded,
}) => {
  await guarded.turn('First', () => guarded.run('echo before'));
  await page.goto('/events');
  const log = page.getByRole('region', { name: 'Event log' });
  await expect(log).toContainText('echo before');

  await server.stop('SIGKILL');
  await expect(page.getByText('this page may be out of date')).toBeVisible();
  await guarded.turn('Second', () => guarded.run('echo meanwhile'));
  await expect(log).toContainText('echo before');

  await using _again = await Served.start(scratch, { env: { ACP_GUARD_PORT: new URL(server.address).port } });
  await expect(log).toContainText('echo meanwhile');
  await expect(page.getByText('this page may be out of date')).toBeHidden();
});
