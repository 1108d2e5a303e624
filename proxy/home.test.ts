import { chmodSync, existsSync, mkdirSync, rmSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Guarded } from '../e2e/support/ide';
import { journalled } from '../e2e/support/journal';
import { Scratch } from '../e2e/support/scratch';

describe('the data folder', () => {
  const denying = JSON.stringify({ paths: [{ pattern: 'a.txt', write: 'deny' }] });

  test('may be deleted under a running proxy, which records again and follows a new policy', async () => {
    using scratch = new Scratch();
    await using guarded = await Guarded.start(scratch);
    await guarded.write('before.txt', '');
    rmSync(scratch.data, { recursive: true });
    await guarded.write('after.txt', '');
    expect([journalled(scratch, 'action').length, statSync(scratch.data).mode & 0o777]).toEqual([1, 0o700]);
    scratch.write({ [`${scratch.data}/policy.json`]: denying });
    await expect.poll(async () => (await guarded.write('a.txt', '')).error).toBeDefined();
  });

  test('may hold a link to the policy, whose changes are followed', async () => {
    using scratch = new Scratch();
    scratch.write({ '../dotfiles/policy.json': '{}' });
    mkdirSync(scratch.data);
    symlinkSync('../dotfiles/policy.json', `${scratch.data}/policy.json`);
    await using guarded = await Guarded.start(scratch);
    scratch.write({ '../dotfiles/policy.json': denying });
    await expect.poll(async () => (await guarded.write('a.txt', '')).error).toBeDefined();
  });

  test('may start with ~, and hold spaces and any letters', async () => {
    using scratch = new Scratch();
    await scratch.cli(['exec', '--', 'true'], { env: { ACP_GUARD_HOME: '~/my données' } });
    expect([existsSync(`${scratch.home}/my données/journals`), existsSync(`${scratch.project}/~`)]).toEqual([
      true,
      false,
    ]);
  });

  test.each([
    ['file', 'it is a file'],
    ['shared', 'it is shared with other users'],
  ])('cannot be a %s, and the message says so', async (name, cause) => {
    using scratch = new Scratch();
    scratch.write({ file: '', 'shared/other': '' });
    chmodSync(`${scratch.project}/shared`, 0o1777);
    const { code, stderr } = await scratch.cli(['run', '--', 'true'], { env: { ACP_GUARD_HOME: name } });
    expect([code, statSync(`${scratch.project}/shared`).mode & 0o777]).toEqual([1, 0o777]);
    expect(stderr).toContain(`${cause}. ACP_GUARD_HOME`);
  });

  test('that takes no record refuses exec, without a link to an event that is not there', async () => {
    using scratch = new Scratch();
    scratch.write({ [`${scratch.data}/journals`]: '' });
    const { code, stderr } = await scratch.cli(['exec', '--', 'true']);
    expect(code).toBe(126);
    expect(stderr).toMatch(/^[^\n]*cannot record[^\n]*\n$/);
  });

  test('keeps its cap on a machine that only uses exec', async () => {
    using scratch = new Scratch();
    const old = `${scratch.data}/journals/000000001-old.00000001.jsonl`;
    scratch.write({ [old]: '', [`${scratch.data}/journals-checked`]: '' });
    truncateSync(old, 257 * 2 ** 20);
    utimesSync(`${scratch.data}/journals-checked`, 0, 0);
    await scratch.cli(['exec', '--', 'true']);
    await expect.poll(() => statSync(old, { throwIfNoEntry: false })?.size ?? 0).toBe(0);
    expect(journalled(scratch, 'action')).toHaveLength(1);
  });
});
