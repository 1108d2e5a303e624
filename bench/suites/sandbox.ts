// What the sandbox adds to a launch and to a hook call. It looks through the project once, at launch.
import { once } from 'node:events';
import { linkSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Endpoint, type Json } from '../../e2e/support/endpoint';
import { REPOSITORY, Scratch } from '../../e2e/support/scratch';
import { median, report, type SuiteOptions } from '../measure';

const AGENT = join(REPOSITORY, 'bench/programs/hooked-agent.cjs');
const FILES_PER_FOLDER = 20;

function fill(scratch: Scratch, files: number): void {
  for (let first = 0; first < files; first += FILES_PER_FOLDER) {
    const folder = join(scratch.project, `module${first % 997}/src/main/package${first}`);
    mkdirSync(folder, { recursive: true });
    scratch.write({ [join(folder, 'File0.kt')]: '' });
    for (let file = 1; file < FILES_PER_FOLDER; file++)
      linkSync(join(folder, 'File0.kt'), join(folder, `File${file}.kt`));
  }
}

/** Milliseconds until the agent has answered `initialize`, and for each of its hook calls. */
async function launch(scratch: Scratch, calls: number): Promise<{ ready: number; hooks: number[] }> {
  const start = performance.now();
  const proxy = scratch.spawn(['run', '--agent', 'claude', '--', process.execPath, AGENT]);
  proxy.stderr.pipe(process.stderr);
  const closed = once(proxy, 'close');
  const ide = new Endpoint(proxy.stdout, proxy.stdin);
  await ide.request('initialize', { protocolVersion: 1 });
  const ready = performance.now() - start;
  await ide.request('session/new', { cwd: scratch.project, mcpServers: [] });
  const { result }: Json = await ide.request('session/prompt', { sessionId: 'bench', prompt: [], _meta: { calls } });
  proxy.stdin.end();
  await closed;
  return { ready, hooks: result._meta.times };
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  const rows = [];
  for (const files of [100, quick ? 10_000 : 100_000]) {
    using scratch = new Scratch();
    fill(scratch, files);
    for (const runtime of ['off', 'os']) {
      scratch.setPolicy({ sandbox: { runtime } });
      const runs = [];
      for (let run = 0; run < (quick ? 3 : 7); run++) runs.push(await launch(scratch, quick ? 20 : 100));
      rows.push({
        'Files in the project': files,
        Sandbox: runtime,
        'Launch, median ms': median(runs.map(({ ready }) => ready)),
        'Hook call, median ms': median(runs.flatMap(({ hooks }) => hooks)),
      });
    }
  }
  report('Time with and without the sandbox', rows);
}
