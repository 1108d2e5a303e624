import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { REPOSITORY, Scratch } from './support/scratch';
import { Served } from './support/server';

test('each page comes with a policy that runs only its own scripts, and reaches no other origin', async ({ page }) => {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  for (const path of ['/', '/sessions', '/events', '/incidents', '/advisor', '/policy', '/missing']) {
    const { status, headers } = await fetch(server.address + path);
    expect([status, headers.get('x-content-type-options')], path).toEqual([path === '/missing' ? 404 : 200, 'nosniff']);
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self'( 'sha256-\S+')+;/);
  }
  for (const path of ['/..%2fprogram.js', '/%00', '/%E0%A4%A', '/_next/static/missing.js']) {
    const { status, headers } = await fetch(server.address + path);
    expect([status, headers.get('cache-control')], path).toEqual([404, 'no-store']);
  }

  await page.goto(server.link);
  await expect(page.getByRole('link', { name: 'Sessions' }).first()).toBeVisible();
  const refused = await page.evaluate(
    async (elsewhere) => {
      const directives = [];
      const { promise, resolve } = Promise.withResolvers();
      document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
        if (directives.push(effectiveDirective) === 3) resolve(directives.sort());
      });
      document.head.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }));
      new Image().src = elsewhere;
      fetch(elsewhere).catch(() => {});
      return promise;
    },
    server.address.replace('127.0.0.1', 'localhost'),
  );
  expect(refused).toEqual(['connect-src', 'img-src', 'script-src-elem']);
});

test('a running server outlives an upgrade of its files', async () => {
  using installation = new Scratch();
  const dist = join(installation.folder, 'dist');
  cpSync(join(REPOSITORY, 'dist'), dist, { recursive: true });
  using scratch = new Scratch([process.execPath, join(dist, 'acp-guard.js')]);
  await using server = await Served.start(scratch);
  const policy = async () => (await fetch(server.address)).headers.get('content-security-policy');
  const before = await policy();

  rmSync(join(dist, 'web'), { recursive: true });
  expect(await (await fetch(server.address)).text()).toContain('not built');
  cpSync(join(REPOSITORY, 'dist/web'), join(dist, 'web'), { recursive: true });
  const index = join(dist, 'web/index.html');
  writeFileSync(index, `${readFileSync(index)}<script>0</script>`);
  expect((await policy()).split('sha256').length).toBe(before.split('sha256').length + 1);
});
