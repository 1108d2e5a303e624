// After a change to the look: npx playwright test screenshots --update-snapshots
import { test as base, expect, expectAccessible, settled } from './support/dashboard';
import { Served } from './support/server';

const NOW = Date.UTC(2026, 2, 12, 16, 30);
const BLOCKED_WRITE = '/events?event=sample-out-of-memory-7';
const CONVERSATION = '/sessions?session=sample-out-of-memory';

/** Each view, and a text that is there once all its data is. */
const VIEWS = [
  ['overview', '/', 'Top rules'],
  ['sessions', '/sessions', 'Last active'],
  ['conversation', CONVERSATION, 'unmodified lines'],
  ['events', '/events', 'Other'],
  ['blocked-write', BLOCKED_WRITE, 'unmodified lines'],
  ['incidents', '/incidents?incident=1', 'What the agent did next'],
  ['advisor', '/advisor', 'Threshold'],
  ['policy', '/policy', 'Standard'],
  ['team', '/team', 'Tokens'],
];

const test = base.extend({
  // The sample sessions, with the server's clock stopped at the same moment as the browser's.
  server: async ({ scratch }, use) => {
    const env = { TZ: 'UTC', NODE_OPTIONS: `--import=data:text/javascript,Date.now=()=>${NOW}` };
    await using server = await Served.start(scratch, { command: 'demo', env });
    await use(server);
  },
});

test.use({ viewport: { width: 1120, height: 680 } });
test.describe.configure({ timeout: 300_000 });

async function show(page, address, text) {
  await page.goto(address);
  await expect(page.getByText(text).filter({ visible: true }).first()).toBeVisible();
  await expect(page.getByRole('contentinfo')).toContainText(/Connected\s*Sample data/);
  await settled(page);
}

test('every page looks as it did, in light and dark', async ({ page }) => {
  test.skip(
    process.platform !== 'linux',
    'The baselines were drawn on Linux, and other systems draw text differently.',
  );
  await page.clock.setFixedTime(NOW);
  const port = page.getByRole('definition').filter({ hasText: '127.0.0.1:' });
  for (const [name, address, text] of VIEWS) {
    await show(page, address, text);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      await expect.soft(page).toHaveScreenshot(`${name}-${colorScheme}.png`, { mask: [port], maskColor: 'gray' });
    }
  }
  await page.setViewportSize({ width: 420, height: 800 });
  await show(page, BLOCKED_WRITE, 'unmodified lines');
  await expect.soft(page).toHaveScreenshot('blocked-write-narrow.png');
});

test('every page is accessible in light and dark, and fits 420 pixels', async ({ page }) => {
  await page.clock.setFixedTime(NOW);
  for (const [name, address, text] of VIEWS) {
    await test.step(name, async () => {
      await page.setViewportSize({ width: 1120, height: 680 });
      await page.emulateMedia({ colorScheme: 'light' });
      await show(page, address, text);
      await expectAccessible(page);

      await page.setViewportSize({ width: 420, height: 800 });
      await page.emulateMedia({ colorScheme: 'dark' });
      await expectAccessible(page);
      expect(await page.getByRole('main').evaluate((main) => main.scrollWidth)).toBeLessThanOrEqual(420);
    });
  }
});
