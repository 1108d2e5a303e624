// Playwright's `test`, with a signed-in page on a real server.
import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { Guarded } from './ide';
import { Scratch } from './scratch';
import { Served } from './server';

export { expect };

interface Fixtures {
  scratch: Scratch;
  /** Empty, unless the test uses `samples`. The page's `goto` starts at its address. */
  server: Served;
  /** Loads the sample sessions, which are recorded through the real proxy. */
  samples: undefined;
  /** An IDE and an agent around the real proxy, which reports to the server. */
  guarded: Guarded;
  /** `test.use({ signedIn: false })` starts at the sign-in screen. */
  signedIn: boolean;
}

export const test = base.extend<Fixtures>({
  signedIn: [true, { option: true }],

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  scratch: async ({}, use) => {
    using scratch = new Scratch();
    await use(scratch);
  },

  server: async ({ scratch }, use) => {
    await using server = await Served.start(scratch);
    await use(server);
  },

  samples: async ({ server }, use) => {
    await server.api.demo.load.mutate();
    await use(undefined);
  },

  guarded: async ({ scratch, server: _started }, use) => {
    await using guarded = await Guarded.start(scratch);
    await use(guarded);
  },

  baseURL: ({ server }, use) => use(server.address),

  storageState: ({ server, signedIn }, use) =>
    use({
      cookies: [],
      origins: signedIn
        ? [{ origin: server.address, localStorage: [{ name: 'acp-guard.token', value: server.token }] }]
        : [],
    }),

  // Every test fails on an uncaught error, a breach of the content security policy or a request to another origin.
  context: async ({ context, server }, use) => {
    const faults: string[] = [];
    context.on('weberror', (error) => faults.push(`Uncaught: ${error.error().stack}`));
    context.on('console', (message) => {
      if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
    });
    context.on('request', (request) => {
      const { origin, protocol } = new URL(request.url());
      if (protocol.startsWith('http') && origin !== server.address) faults.push(`Outside request: ${request.url()}`);
    });
    await use(context);
    expect(faults).toEqual([]);
  },
});

/** Waits until the page has drawn its data, in its own fonts. */
export async function settled(page: Page): Promise<void> {
  await expect(page.getByRole('heading').first()).toBeVisible();
  await expect(page.locator('[aria-busy="true"]')).toHaveCount(0);
  await page.evaluate(() => document.fonts.ready);
}

/** Fails on any serious or critical finding of axe. */
export async function expectAccessible(page: Page): Promise<void> {
  await settled(page);
  const { violations } = await new AxeBuilder({ page }).analyze();
  const findings = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)}\n${failureSummary}`),
    );
  expect(findings).toEqual([]);
}
