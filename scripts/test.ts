import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findChromium } from './chromium';

function run(command: string): void {
  console.error(`\n$ ${command}`);
  const { status } = spawnSync(command, { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

if (!findChromium()) {
  const canUseApt = process.getuid?.() === 0 && existsSync('/etc/debian_version');
  run(canUseApt ? 'apt-get update -qq && apt-get install -y -qq chromium' : 'playwright install chromium');
}
run('tsx scripts/build.ts');
run('biome check --error-on-warnings');
run('tsc');
run('knip');
run('vitest run');
run('playwright test');
