// Installs the committed project from a tarball and from a git URL, outside the checkout and read-only, and has
// each copy do the main job. Arguments are further `node` programs to try: npm run test:install -- /path/to/node
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Guarded } from '../e2e/support/ide';
import { REPOSITORY, Scratch } from '../e2e/support/scratch';
import { Served } from '../e2e/support/server';

function run(command: string, args: string[], cwd: string, node: string = process.execPath): string {
  const env = { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
  // The SQLite addon is built against the headers of the Node that will load it.
  Object.assign(env, { npm_config_nodedir: resolve(node, '../..') });
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

function checkContents(prefix: string, buildFolders: string[]): void {
  const modules = join(prefix, 'node_modules');
  assert(!readdirSync(modules).includes('next'), 'Next is installed');
  for (const file of filesIn(join(modules, 'acp-guard'))) {
    assert(!/\.(tsx?|map)$/.test(file), `${file} is source`);
    const text = readFileSync(file, 'latin1');
    for (const folder of buildFolders) assert(!text.includes(folder), `${file} names ${folder}`);
  }
}

async function doMainJob(node: string, prefix: string): Promise<void> {
  using scratch = new Scratch([node, join(prefix, 'node_modules/.bin/acp-guard')]);
  scratch.write({ 'gradle.properties': 'before=1\n' });
  await using server = await Served.start(scratch);
  await using guarded = await Guarded.start(scratch);
  const { error } = await guarded.turn('Go', () => guarded.write('gradle.properties', 'after=2\n'));
  assert.match(error.message, /Blocked by acp-guard/);
  await guarded.close();
  assert.match((await scratch.cli(['events', '--json', 'decision:deny'])).stdout, /before=1.*after=2/);
  assert.match(await (await server.fetch('/events')).text(), /_next\/static/);
}

const folder = mkdtempSync(join(tmpdir(), 'acp-guard-install-'));
try {
  const packed = run('npm', ['pack', '--loglevel=error', '--pack-destination', folder], REPOSITORY).trim().split('\n');
  const sources = { tarball: join(folder, packed.at(-1) ?? ''), 'git URL': `git+${pathToFileURL(REPOSITORY)}` };
  for (const node of [process.execPath, ...process.argv.slice(2).map((path) => resolve(path))]) {
    for (const [name, source] of Object.entries(sources)) {
      const version = run(node, ['--version'], folder).trim();
      const prefix = join(folder, `${version} ${name}`.replaceAll(' ', '-'));
      mkdirSync(prefix);
      run('npm', ['install', '--loglevel=error', '--prefix', prefix, source], prefix, node);
      checkContents(prefix, [REPOSITORY, '_cacache']);
      const before = filesIn(prefix);
      run('chmod', ['-R', 'a-w', prefix], folder);
      await doMainJob(node, prefix);
      // Permissions do not bind root.
      assert.deepEqual(filesIn(prefix), before);
      console.log(`ok: from a ${name}, on Node ${version}`);
    }
  }
} finally {
  run('chmod', ['-R', 'u+w', folder], REPOSITORY);
  rmSync(folder, { recursive: true });
}
