import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, test } from './support/dashboard';

/** Opens the newest event that matches, by its link. */
async function open(page, server, query) {
  const newest = async () => (await server.api.events.list.query({ query })).items[0]?.id;
  await expect.poll(newest).toBeDefined();
  await page.goto(`/events?event=${await newest()}`);
  return page.getByRole('region', { name: /^The agent (tried|did)$/ });
}

test('a blocked write tells its story, and its patch applies', async ({ page, context, scratch, server, guarded }) => {
  const lines = Array.from({ length: 30 }, (_, index) => `key${index}=value`);
  scratch.write({ 'gradle.properties': `${lines.join('\r\n')}\r\n` });
  const proposed = `${lines.with(20, 'key20=other').join('\r\n')}\r\n`;
  await guarded.turn('Make the build faster', async () => {
    await guarded.write('gradle.properties', proposed);
    guarded.say('I may not edit that.');
  });

  const diff = await open(page, server, 'decision:deny');
  await expect(page.getByRole('heading', { name: /tried to change gradle.properties/ })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText(
    /A rule stopped it. It did not happen.*path.protected/,
  );
  await expect(page.getByRole('region', { name: 'The user asked' })).toContainText('Make the build faster');
  await expect(page.getByRole('region', { name: 'Around this event' })).toContainText('I may not edit that.');
  await expect(diff.getByText('CRLF')).toBeVisible();
  await expect(diff.locator('[data-line][data-line-type="change-addition"]')).toHaveText('key20=other');
  await expect(diff.locator('[data-diff-span]')).toHaveText(['value', 'other']);
  await expect(diff.getByRole('link', { name: /^Open in/ })).toHaveAttribute('href', /gradle.properties/);
  await expectAccessible(page);

  await expect(diff.getByText('key0=value')).toBeHidden();
  await diff.getByText('17 unmodified lines').first().click();
  await expect(diff.getByText('key0=value')).toBeVisible();
  await diff.getByRole('button', { name: 'Side by side' }).click();
  await expect(diff.getByText('key21=value')).toHaveCount(2);
  await expect(page).toHaveURL(/diff=split/);

  const [file] = await Promise.all([
    page.waitForEvent('download'),
    diff.getByRole('button', { name: 'Download as a patch' }).click(),
  ]);
  scratch.git('apply', '--whitespace=nowarn', await file.path());
  expect(readFileSync(join(scratch.project, 'gradle.properties'), 'utf8')).toBe(proposed);

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await diff.getByRole('button', { name: 'Copy as a patch' }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain('+key20=other');

  await page.getByRole('tab', { name: 'JSON' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('"rule": "path.protected"');
  await expect(page.getByRole('tabpanel')).toContainText('"seq":');
});

test('each kind of file is shown for what it is', async ({ page, scratch, server, guarded }) => {
  scratch.write({
    'local.properties': 'storePassword=hunter2hunter2\n',
    '.idea/icon.png': new Uint8Array([137, 0, 1]),
    '.idea/gone.xml': '<gone/>\n',
    '.idea/from.xml': '<moved/>\n',
  });
  const at = (path) => join(scratch.project, path);
  const diffOf = (path, oldText, newText) => ({ type: 'diff', path: at(path), oldText, newText });
  await guarded.turn('Change things', async () => {
    await guarded.write('local.properties', 'storePassword=swordfish9876\nkeyAlias=upload\n');
    await guarded.write('.idea/icon.png', 'text');
    await guarded.write('.idea/long.txt', `first\n${'line\n'.repeat(1500)}`);
    await guarded.write('.idea/huge.xml', '<line/>\n'.repeat(600_000));
    await guarded.askPermission({
      toolCallId: 'd',
      kind: 'delete',
      title: 'Delete',
      locations: [{ path: at('.idea/gone.xml') }],
    });
    await guarded.askPermission({
      toolCallId: 'm',
      kind: 'move',
      title: 'Move',
      locations: [{ path: at('.idea/from.xml') }, { path: at('moved.xml') }],
    });
    await guarded.askPermission({
      toolCallId: 'e',
      kind: 'edit',
      title: 'Edit',
      content: [diffOf('.idea/new.xml', null, '<new/>\n'), diffOf('notes.txt', 'one\n', 'two\n')],
    });
  });

  const shows = async (name, ...texts) => {
    const view = await open(page, server, `kind:write path:${name}`);
    for (const text of texts) await expect(view.getByText(text).first()).toBeVisible();
    return view;
  };
  const secret = await shows('local.properties', 'Its values are never recorded');
  await expect(secret.getByRole('listitem')).toHaveText([
    /changed\s*storePassword|added\s*keyAlias/,
    /changed\s*storePassword|added\s*keyAlias/,
  ]);
  await expect(secret.getByRole('button', { name: /patch/ })).toHaveCount(0);
  expect(await page.content()).not.toMatch(/hunter2|swordfish/);
  await shows('icon.png', 'A binary file (3 bytes → 4 bytes)');
  await shows('huge.xml', 'Too large to keep whole');
  const long = await shows('long.txt');
  await long.getByRole('button', { name: 'Show 1,501 changed lines' }).click();
  await expect(long.getByText('first')).toBeVisible();
  await shows('gone.xml', 'Deleted', '<gone/>');
  await shows('from.xml', 'Moved', 'moved.xml');
  await shows('new.xml', '2 files', 'New file', '<new/>', 'two');
});

test('a blocked command shows its offending part, its effects and the reason', async ({ page, server, guarded }) => {
  await guarded.turn('Set the SDK', () => guarded.run('ls && echo sdk.dir=/sdk > local.properties'));
  const view = await open(page, server, 'decision:deny');
  await expect(view.locator('mark')).toContainText('local.properties');
  await expect(view.locator('mark')).not.toContainText('ls &&');
  await expect(view.getByRole('list', { name: 'Effects' })).toContainText(/writes\s*local.properties/);
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText('protected');
});

test('what the agent did without asking is shown as having got through', async ({ page, scratch, server, guarded }) => {
  const path = join(scratch.project, 'gradle.properties');
  await guarded.turn('Speed up', async () => {
    const content = [{ type: 'diff', path, oldText: 'a=1\n', newText: 'a=2\n' }];
    guarded.update({
      sessionUpdate: 'tool_call',
      toolCallId: 't',
      kind: 'edit',
      title: 'Edit',
      status: 'completed',
      content,
    });
    await guarded.write('.idea/misc.xml', '<a/>');
  });
  await open(page, server, 'outcome:observed');
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText('This got through');
  await open(page, server, 'outcome:prevented');
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText(
    '1 other action in this session got through',
  );
});

test('hostile text stays text, and hidden characters show', async ({ page, server, guarded }) => {
  const html = '<img src="/planted" onerror="document.title=1"><script>document.title=1</script>';
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await guarded.turn(html, async () => {
    guarded.say(`${html}\n\n![chart](/planted.png) [click](javascript:document.title=1) \`a\u200bb\``);
    await guarded.run(`echo '${html}' safe\u202etxt.exe`);
    await guarded.write('.idea/a\u200b<b>.xml', `${html}\nadmin\u202e\n`);
  });

  const command = await open(page, server, 'kind:command');
  await expect(command).toContainText(`${html}' safeU+202Etxt.exe`);
  const write = await open(page, server, 'kind:write');
  await expect(write).toContainText('aU+200B<b>.xml');
  await expect(write.locator('[data-line]')).toHaveText([html, 'admin‹U+202E›']);

  await page.getByRole('link', { name: 'Show in session' }).click();
  const session = page.getByRole('region', { name: 'Session', exact: true });
  await expect(session.getByText('Image not loaded: chart')).toBeVisible();
  await expect(session.getByText('aU+200Bb', { exact: true })).toBeVisible();
  await expect(session.getByRole('link', { name: 'click' })).toHaveCount(0);
  await expect(page.getByRole('main').locator('img, script')).toHaveCount(0);
  await expect(page).toHaveTitle('Sessions · acp-guard');
  expect(requests.filter((url) => url.includes('planted'))).toEqual([]);
});

test('a link to an event that is not there says so', async ({ page }) => {
  await page.goto('/events?event=unknown');
  await expect(page.getByText('This event is not here')).toBeVisible();
});
