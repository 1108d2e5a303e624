// Builds dist/: the program and the dashboard, each only if its inputs changed. `build.ts program` builds one.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import manifest from '../package.json';

const PROGRAM_FOLDERS = ['cli', 'server', 'db', 'proxy'];

function sourcesIn(folders: string[]): string[] {
  return folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.test.ts'))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

async function buildProgram(): Promise<void> {
  for (const name of readdirSync('dist')) if (name !== 'web') rmSync(join('dist', name), { recursive: true });
  // A file named NAME.entry.ts runs on its own, as a worker or a child process, and becomes dist/NAME.js.
  const others = sourcesIn(PROGRAM_FOLDERS).filter((file) => file.endsWith('.entry.ts'));
  await build({
    entryPoints: [
      { in: 'cli/main.ts', out: 'acp-guard' },
      ...others.map((file) => ({ in: file, out: basename(file, '.entry.ts') })),
    ],
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    mainFields: ['module', 'main'],
    minify: true,
    external: [...Object.keys(manifest.dependencies), 'bufferutil', 'utf-8-validate'],
    // Bundled CommonJS packages require Node's own modules.
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
    logLevel: 'warning',
  });
  chmodSync('dist/acp-guard.js', 0o755);
  if (existsSync('db/migrations')) cpSync('db/migrations', 'dist/migrations', { recursive: true });
}

function buildDashboard(): void {
  execFileSync(process.execPath, ['node_modules/next/dist/bin/next', 'build'], {
    stdio: ['ignore', 2, 2],
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1' },
  });
  rmSync('dist/web', { recursive: true, force: true });
  cpSync('out', 'dist/web', { recursive: true });
  rmSync('out', { recursive: true });
}

const parts = [
  { name: 'program', output: 'dist/acp-guard.js', inputs: sourcesIn(PROGRAM_FOLDERS), run: buildProgram },
  {
    name: 'dashboard',
    output: 'dist/web',
    inputs: [...sourcesIn(['app', 'public', 'proxy', 'db']), 'next.config.ts'],
    run: buildDashboard,
  },
];

const wanted = process.argv.slice(2);
for (const folder of ['dist', '.cache']) mkdirSync(folder, { recursive: true });
for (const { name, output, inputs, run } of parts) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const hash = createHash('sha256');
  for (const file of [...inputs, 'package-lock.json', 'scripts/build.ts']) hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  const stamp = `.cache/${name}.sha256`;
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) continue;
  console.error(`Building the ${name}…`);
  rmSync(stamp, { force: true });
  await run();
  writeFileSync(stamp, digest);
}
