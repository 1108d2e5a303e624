import { readFileSync } from 'node:fs';
import { expect, expectAccessible, test } from './support/dashboard';

const rowsOf = (page) => page.getByRole('region', { name: 'Event log' }).getByRole('link');

async function work(guarded) {
  await guarded.turn('빌드가 실패합니다', async () => {
    await guarded.run('./gradlew test --stacktrace');
    await guarded.write('app/src/Main.kt', 'fun main() {}\n');
    await guarded.write('gradle.properties', 'heap=6g\n');
  });
}

test('search finds paths, flags and Korean, completes, and says where a query is bad', async ({ page, guarded }) => {
  await work(guarded);
  await page.goto('/events');
  const box = page.getByRole('combobox', { name: 'Search events' });
  const search = async (query) => {
    await box.fill(query);
    await box.press('Enter');
  };
  await search('--stacktrace');
  await expect(rowsOf(page)).toHaveText([/gradlew test/]);
  await search('src/Main.kt');
  await expect(rowsOf(page)).toHaveText([/app\/src\/Main.kt/]);
  await search('빌드');
  await expect(rowsOf(page)).toHaveText([/빌드가 실패합니다/]);

  await box.fill('kind:write ru');
  await box.press('Tab');
  await expect(box).toHaveValue('kind:write rule:');
  await expect(page.getByRole('option', { name: 'path.protected' })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('option', { name: 'path.protected' }).click();
  await expect(rowsOf(page)).toHaveText([/gradle.properties.*Blocked/]);
  await page.reload();
  await expect(box).toHaveValue('kind:write rule:path.protected');

  await search('gradle decison:deny');
  const fault = page.getByRole('main').getByRole('alert');
  await expect(fault).toContainText('Did you mean decision:?');
  await expect(fault.locator('mark')).toHaveText('decison:');
  await search('nowhere');
  await expect(page.getByText('No events match')).toBeVisible();
});

test('facets and the histogram narrow the result, and the export holds just that', async ({ page, guarded }) => {
  await work(guarded);
  await page.goto('/events');
  const facets = page.getByRole('complementary', { name: 'Facets' });
  await facets.getByRole('button', { name: 'write 2' }).click();
  await expect(rowsOf(page)).toHaveCount(2);
  await facets.getByRole('button', { name: 'command 1' }).click();
  await expect(rowsOf(page)).toHaveCount(3);
  await facets.getByRole('button', { name: 'command 1' }).click();
  await facets.getByRole('button', { name: 'Exclude Allowed' }).click();
  await expect(rowsOf(page)).toHaveText([/gradle.properties/]);

  const exported = async (name) => {
    await page.getByRole('button', { name: 'Export' }).click();
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('menuitem', { name }).click()]);
    return readFileSync(await file.path(), 'utf8')
      .trim()
      .split('\n');
  };
  expect((await exported('JSON Lines')).map((line) => JSON.parse(line).rule)).toEqual(['path.protected']);
  expect(await exported('CSV')).toEqual([expect.stringContaining('decision'), expect.stringContaining('deny')]);

  await facets.getByRole('button', { name: 'Exclude Allowed' }).click();
  await expect(page.getByText('2 events', { exact: true })).toBeVisible();
  const { x, y, width } = await page.getByRole('img', { name: /Events over time/ }).boundingBox();
  await page.mouse.move(x + 1, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width - 1, y + 20);
  await page.mouse.up();
  await expect(page.getByRole('combobox', { name: 'Search events' })).toHaveValue(/^kind:write since:\S+ until:\S+$/);
  await expect(page.getByRole('combobox', { name: 'Period' })).toHaveText('Custom range');
  await expect(rowsOf(page)).toHaveCount(2);
});

test('the tail is live, can be paused, and follows a question to its answer', async ({ page, guarded }) => {
  await guarded.turn('Start', () => guarded.run('echo one'));
  await page.goto('/events?q=type:action');
  await expect(rowsOf(page)).toHaveText([/echo one/]);
  await guarded.turn('More', () => guarded.run('echo two'));
  await expect(rowsOf(page)).toHaveText([/echo two/, /echo one/]);

  await page.getByRole('button', { name: 'Pause' }).click();
  await guarded.turn('More', () => guarded.run('echo three'));
  await expect(page.getByText('3 events', { exact: true })).toBeVisible();
  await expect(rowsOf(page)).toHaveCount(2);
  await page.keyboard.press('l');
  await expect(rowsOf(page)).toHaveCount(3);

  guarded.answer = undefined;
  await guarded.turn('Ask', async () => {
    const write = guarded.write('.vscode/settings.json', '{}');
    await expect(rowsOf(page).first()).toContainText('Waiting');
    guarded.cancel();
    await write;
    await expect(rowsOf(page).first()).toContainText('Blocked');
  });

  await page.keyboard.press('j');
  await page.keyboard.press('j');
  const detail = page.getByRole('region', { name: 'The agent did' });
  await expect(detail).toContainText('echo three');
  await page.keyboard.press('k');
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText('It did not happen');
  await page.keyboard.press('Escape');
  await expect(page).not.toHaveURL(/event=/);
});

test('a long log draws few rows, reaches its end, and holds still while it is read', async ({ page, guarded }) => {
  await guarded.turn('Count', async () => {
    for (let count = 1; count <= 450; count++) await guarded.run(`echo ${count}`);
  });
  await page.goto('/events?q=type:action');
  await expect(rowsOf(page).first()).toContainText('echo 450');
  const log = page.getByRole('region', { name: 'Event log' });
  const oldest = log.getByText('echo 1', { exact: true });
  await expect(async () => {
    await log.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await expect(oldest).toBeInViewport({ timeout: 250 });
  }).toPass();
  expect(await rowsOf(page).count()).toBeLessThan(60);

  const before = await oldest.boundingBox();
  await guarded.turn('More', () => guarded.run('echo new'));
  await expect(page.getByRole('button', { name: 'Newest events' })).toBeVisible();
  expect(await oldest.boundingBox()).toEqual(before);
  await page.getByRole('button', { name: 'Newest events' }).click();
  await expect(rowsOf(page).first()).toContainText('echo new');
});
