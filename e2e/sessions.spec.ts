import { openTrail } from '../proxy/audit/trail';
import { Policy } from '../proxy/policy/schema';
import { expect, expectAccessible, test } from './support/dashboard';
import { Guarded } from './support/ide';

test('sessions can be sorted and filtered, and a live one is marked', async ({ page, scratch, guarded }) => {
  await using ended = await Guarded.start(scratch);
  await ended.turn('Add a workflow', () => ended.write('.github/workflows/ci.yml', 'on: push\n'));
  await ended.close();
  await guarded.turn('Rename a class', () => guarded.run('ls'));

  await page.goto('/sessions');
  const rows = page.getByRole('table', { name: 'Sessions' }).locator('tbody tr');
  await expect(rows).toHaveText([/Rename a class\s*Live.*1 Allowed/, /Add a workflow\s*1 Blocked/]);
  await expect(rows.first().getByRole('img', { name: 'Protocol on' })).toBeVisible();
  await expect(rows.first().getByRole('img', { name: 'Hook off' })).toBeVisible();
  await page.getByRole('button', { name: 'Session', exact: true }).click();
  await expect(page).toHaveURL(/sort=title/);
  await page.reload();
  await expect(rows).toHaveText([/Add a workflow/, /Rename a class/]);

  await page.getByLabel('Filter sessions').fill('RENAME');
  await expect(rows).toHaveText([/Rename a class/]);
  await page.getByRole('combobox', { name: 'Show' }).click();
  await page.getByRole('option', { name: 'With blocks' }).click();
  await page.getByRole('button', { name: 'Clear the filters' }).click();
  await expect(rows).toHaveCount(2);
  await guarded.close();
  await expect(rows.getByText('Live')).toHaveCount(0);
});

test('a session reads like its conversation, and grows as it happens', async ({ page, guarded }) => {
  await guarded.turn('Fix the build', async () => {
    await page.goto('/sessions');
    await page.getByRole('cell', { name: 'Fix the build' }).click();
    const session = page.getByRole('region', { name: 'Session', exact: true });
    await expect(session).toContainText('Weak coverage');

    guarded.update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Perhaps the heap.' } });
    guarded.update({
      sessionUpdate: 'plan',
      entries: [{ content: 'Run the tests', status: 'completed', priority: 'high' }],
    });
    guarded.update({
      sessionUpdate: 'tool_call',
      toolCallId: 'test',
      title: 'Tests',
      kind: 'execute',
      status: 'completed',
      rawInput: { command: './gradlew test' },
      content: [{ type: 'content', content: { type: 'text', text: 'BUILD SUCCESSFUL' } }],
    });
    guarded.say('It is **the heap**');
    await expect(session.locator('strong', { hasText: 'the heap' })).toBeVisible();
    guarded.say(', I am sure.');
    await expect(session).toContainText('It is the heap, I am sure.');
    await guarded.write('gradle.properties', 'heap=6g\n');
    await expect(session.getByRole('article')).toContainText(/Blocked.*tried to create gradle.properties/);
    await expect(session.getByRole('article').getByText('heap=6g')).toBeVisible();

    await expect(session.getByRole('listitem')).toHaveText('Run the tests');
    for (const [fold, text] of [
      ['Thought', 'Perhaps the heap.'],
      ['./gradlew test', 'BUILD SUCCESSFUL'],
    ]) {
      await expect(session.getByText(text)).toBeHidden();
      await session.getByRole('button', { name: fold }).click();
      await expect(session.getByText(text)).toBeVisible();
    }
    await expectAccessible(page);
  });
});

test('blocks and matches are reached anywhere in a long session', async ({ page, guarded }) => {
  await guarded.turn('Count', async () => {
    for (let count = 1; count <= 400; count++) {
      if (count % 190 === 0) await guarded.write(`.idea/block${count}.xml`, '<a/>\n');
      await guarded.run(count % 150 === 0 ? `echo needle ${count}` : `echo ${count}`);
    }
  });
  await guarded.close();
  await page.goto('/sessions');
  await expect(page.getByRole('row', { name: /400 Allowed/ })).not.toContainText('Live');
  await page.keyboard.press('j');
  const session = page.getByRole('region', { name: 'Session', exact: true });
  const block = (count) => session.getByText(`tried to create block${count}.xml`);
  await expect(session.getByText('2 blocks')).toBeVisible();

  await page.keyboard.press('n');
  await expect(block(190)).toBeInViewport();
  await session.getByRole('button', { name: 'Next block' }).click();
  await expect(block(380)).toBeInViewport();
  await expect(page).toHaveURL(/event=/);
  await session.getByTitle(/^Blocked: .*block190/).click();
  await expect(block(190)).toBeInViewport();
  await expect(session.getByText('1 of 2 blocks')).toBeVisible();

  const match = (count) => session.getByRole('button', { name: `echo needle ${count}` });
  await session.getByLabel('Find in session').fill('need');
  await expect(match(150)).toBeInViewport();
  await page.keyboard.press('Enter');
  await expect(match(300)).toBeInViewport();
  await expect.poll(() => page.evaluate(() => CSS.highlights.get('found')?.size)).toBeGreaterThan(0);
  await expect(session.getByText('2 of 2 matches')).toBeVisible();
  const details = await session
    .locator('[aria-current="true"]')
    .getByRole('link', { name: 'Details' })
    .getAttribute('href');
  await expect.poll(() => page.url()).toContain(details.split('?')[1]);
  await page.reload();
  await expect(match(300)).toBeInViewport();

  await session.getByRole('button', { name: 'Go to the end' }).click();
  await expect(session.getByText('Session ended')).toBeInViewport();
});

test('network activity tells the sandbox from the rules', async ({ page, scratch, server, guarded }) => {
  const rawInput = { url: 'https://docs.example.test/room' };
  await guarded.turn('Read the docs', () =>
    guarded.askPermission({ toolCallId: 'f', kind: 'fetch', title: 'Fetch', rawInput }),
  );
  const sessions = async () => (await server.api.sessions.list.query()).items;
  await expect.poll(sessions).toHaveLength(1);
  const [{ id: session }] = await sessions();

  // What the sandbox journals, without needing one on this machine.
  const trail = openTrail({ folder: scratch.data, policy: () => Policy.parse({}) });
  const verdict = { decision: 'deny', rule: 'sandbox.network', reason: 'The host is not allowed.' };
  const action = { kind: 'connect', host: 'tracker.example.test', port: 443 };
  trail.commit({
    type: 'action',
    session,
    event: 'refused',
    gate: 'sandbox',
    layer: 'sandbox',
    outcome: 'prevented',
    action,
    verdict,
  });
  await trail.close();

  await page.goto(`/sessions?session=${session}&tab=network`);
  const rows = page.getByRole('table', { name: 'Network activity' }).locator('tbody tr');
  await expect(rows).toHaveText([
    /docs.example.test.*Fetch tool.*Allowed/,
    /tracker.example.test:443.*Connection.*Sandbox.*Blocked/,
  ]);
  await rows.last().click();
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText('The sandbox stopped it');
});
