import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from './support/dashboard';
import { Guarded } from './support/ide';

const fileOf = (scratch) => join(scratch.data, 'policy.json');
const answerOf = (page) => page.getByRole('region', { name: 'Try the policy' }).getByRole('status');
const openTab = (page, name) => page.getByRole('tab', { name }).click();

test('a changed decision reaches a running proxy, keeps the file’s comments, and can be reverted', async ({
  page,
  scratch,
}) => {
  writeFileSync(fileOf(scratch), '{\n  // Agreed in review.\n  "preset": "standard"\n}\n');
  await using guarded = await Guarded.start(scratch);
  const passes = async () => !(await guarded.turn('Go on.', () => guarded.write('gradle.properties', 'a=1\n'))).error;
  expect(await passes()).toBe(false);

  await page.goto('/policy?as=write&try=gradle.properties');
  await expect(page.getByText('Version 2')).toBeVisible();
  await expect(answerOf(page)).toContainText('Deny');
  await answerOf(page).getByRole('button', { name: 'path.protected' }).click();
  await expect(page.getByRole('link', { name: '1 event', exact: true })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('radio', { name: 'Allow' }).click();
  await expect(answerOf(page)).toContainText('Allow');
  await expect.poll(passes).toBe(true);
  expect(readFileSync(fileOf(scratch), 'utf8')).toContain('// Agreed in review.');

  await openTab(page, 'History');
  await expect(page.getByRole('listitem').first()).toContainText('rules.path.protectedunset → "allow"');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Revert to version 2' }).click();
  await expect(page.getByRole('dialog')).toContainText('"allow" → unset');
  await page.getByRole('dialog').getByRole('button', { name: 'Revert' }).click();
  await expect.poll(passes).toBe(false);

  await page.goto('/policy?rule=rm.catastrophic');
  await expect(page.getByText('Always denied.')).toBeVisible();
  await expect(page.getByRole('radio', { name: 'Allow' })).toHaveCount(0);
});

test('paths, commands, allow-lists and the preset are edited', async ({ page, server }) => {
  const dialog = page.getByRole('dialog');
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.goto('/policy?tab=paths&try=echo+x+>+assets/map.json');
  await expect(answerOf(page)).toContainText('No rule objects');
  await page.getByRole('button', { name: 'Add a path rule' }).click();
  await dialog.getByLabel('Pattern').fill('assets/**');
  await page.keyboard.press('Enter');
  await expect(answerOf(page)).toContainText('policy.path');

  await page.getByRole('button', { name: 'Add a command rule' }).click();
  await dialog.getByLabel('Program').fill('fastlane');
  await dialog.getByLabel('Arguments').fill('deploy');
  await dialog.getByRole('button', { name: 'Add' }).click();
  await page.getByRole('combobox', { name: 'Decision of custom.fastlane-deploy' }).click();
  await page.getByRole('option', { name: 'Deny' }).click();
  await page.getByLabel('Command or path').fill('env CI=1 fastlane deploy');
  await expect(answerOf(page)).toContainText('Denycustom.fastlane-deploy');
  await expectAccessible(page);

  await openTab(page, 'Allow-lists');
  await page.getByLabel('Add to Agents').fill('claude');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Remove claude' })).toBeVisible();
  await page.setViewportSize({ width: 420, height: 800 });
  await expectAccessible(page);
  await page.getByRole('radio', { name: 'Observe' }).click();
  await dialog.getByRole('button', { name: 'Switch' }).click();
  await expect(answerOf(page)).toContainText('Only observed');
  expect((await server.api.policy.get.query()).policy).toMatchObject({
    preset: 'observe',
    allowed: { agents: ['claude'] },
  });
});

test('the file can be repaired, and a save does not overwrite someone else’s', async ({ page, scratch, server }) => {
  await page.goto('/policy');
  writeFileSync(fileOf(scratch), '{ "presset": "strict" }');
  await expect(page.getByRole('alert').filter({ hasText: 'presset' })).toBeVisible();
  await page.getByRole('button', { name: 'Open the file' }).click();
  const editor = page.getByRole('textbox', { name: 'policy.json' });
  await editor.fill('{ "preset": "strict" }');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('radio', { name: 'Strict' })).toBeChecked();

  await expect(page.getByRole('button', { name: 'Discard' })).toBeDisabled();
  await editor.fill('{ "preset": "observe" }');
  await server.api.policy.edit.mutate({ base: 2, edits: [{ path: ['record'], value: 'actions' }] });
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText('Someone else changed the policy meanwhile')).toBeVisible();
  await expect(editor).toHaveValue('{ "preset": "observe" }');
  expect(readFileSync(fileOf(scratch), 'utf8')).toBe('{ "preset": "strict", "record": "actions" }');
});

test('a reviewer, and anyone on an enrolled machine, can only read', async ({ page, scratch, server }) => {
  const { secret } = await server.api.tokens.create.mutate({ name: 'qa-lead', role: 'reviewer' });
  await page.goto(`/policy?rule=path.protected#token=${secret}`);
  await expect(page.getByText('Only an admin can change it.')).toBeVisible();
  await expect(page.getByRole('radio', { name: 'Allow' })).toBeDisabled();

  writeFileSync(join(scratch.data, 'team-policy.json'), '{"preset": "strict"}');
  await expect(page.getByText('the team’s policy rules')).toBeVisible();
  await expect(page.getByRole('radio', { name: 'Strict' })).toBeChecked();
});
