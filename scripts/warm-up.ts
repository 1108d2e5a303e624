// Runs the commands whose start-up is felt, and saves the bytecode that they needed as dist/program.cache.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const SAVE = `const { script } = require(process.argv[1]);
  process.on('exit', () => fs.writeFileSync(path.join(process.argv[1], '../program.cache'), script.createCachedData()));`;

// The agent is an echo, so each message also comes back as the agent's own.
const TRAFFIC = [
  { id: 1, method: 'initialize', params: {} },
  { id: 2, method: 'session/prompt', params: { sessionId: 'warm-up', prompt: [{ type: 'text', text: 'Go' }] } },
  { id: 3, method: 'fs/write_text_file', params: { sessionId: 'warm-up', path: 'a.txt', content: 'a\n' } },
];

export function warmUp(): void {
  const home = mkdtempSync(join(tmpdir(), 'acp-guard-build-'));
  const runs = [
    ['check', '--', 'cd src && for f in *.kt; do grep -n "$f" a | tail > b; done; git status; rm -r build'],
    ['exec', '--', process.execPath, '--version'],
    ['run', '--', process.execPath, '-e', 'process.stdin.pipe(process.stdout)'],
  ];
  for (const args of runs) {
    spawnSync(process.execPath, ['-e', SAVE, resolve('dist/acp-guard.js'), ...args], {
      cwd: home,
      env: { ...process.env, HOME: home, USERPROFILE: home, ACP_GUARD_HOME: join(home, 'data') },
      input: TRAFFIC.map((message) => `${JSON.stringify(message)}\n`).join(''),
    });
  }
  rmSync(home, { recursive: true, force: true });
}
