// Installs the dependencies unless they match the lockfile. Plain JavaScript: it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const stamp = 'node_modules/.installed';
// The SQLite addon is built for one Node ABI, so another Node needs another install.
const wanted = `${process.versions.modules}\n${readFileSync('package-lock.json', 'utf8')}`;

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  console.error('Installing dependencies…');
  const { status } = spawnSync('npm ci --include=dev --loglevel=error', { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stamp, wanted);
}
