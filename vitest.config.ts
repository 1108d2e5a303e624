import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{app,cli,db,proxy,server}/**/*.test.ts'],
    setupFiles: ['e2e/support/vitest-setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
