// Builds dist/: the program and the dashboard, each only if its inputs changed. `build.ts program` builds one.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json';
import { warmUp } from './warm-up';

const PROGRAM_FOLDERS = ['cli', 'server', 'db', 'proxy'];

function sourcesIn(folders: string[]): string[] {
  return folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.test.ts'))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

async function buildProgram(): Promise<void> {
  for (const name of readdirSync('dist')) if (name !== 'web') rmSync(join('dist', name), { recursive: true });
  // CommonJS starts sooner than modules do, and its bytecode can be cached.
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
  const options: BuildOptions = {
    outdir: 'dist',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname' },
    mainFields: ['module', 'main'],
    minify: true,
    external: [...Object.keys(manifest.dependencies), 'bufferutil', 'utf-8-validate'],
    logLevel: 'warning',
  };
  // A file named NAME.entry.ts runs on its own, and becomes dist/NAME.js.
  const entries = sourcesIn(PROGRAM_FOLDERS).filter((file) => file.endsWith('.entry.ts'));
  await build({ ...options, entryPoints: entries.map((file) => ({ in: file, out: basename(file, '.entry.ts') })) });
  await build({
    ...options,
    entryPoints: { program: 'cli/main.ts' },
    banner: { js: '(function (require, __dirname) {' },
    footer: { js: '})' },
  });
  chmodSync('dist/acp-guard.js', 0o755);
  cpSync('db/migrations', 'dist/migrations', { recursive: true });
  warmUp();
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
    inputs: [...sourcesIn(['app', 'public', 'proxy', 'db', 'server']), 'next.config.ts'],
    run: buildDashboard,
  },
];

const wanted = process.argv.slice(2);
for (const folder of ['dist', '.cache']) mkdirSync(folder, { recursive: true });
for (const { name, output, inputs, run } of parts) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const hash = createHash('sha256');
  for (const file of [...inputs, ...sourcesIn(['scripts']), 'package.json', 'package-lock.json'])
    hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  const stamp = `.cache/${name}.sha256`;
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) continue;
  console.error(`Building the ${name}…`);
  rmSync(stamp, { force: true });
  await run();
  writeFileSync(stamp, digest);
}
