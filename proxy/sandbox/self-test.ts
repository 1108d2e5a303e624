// Proves on this machine that the sandbox starts, lets a write in and keeps one out.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeLaunchFile } from '../agents/launch-folder';
import { messageOf } from '../errors';
import { lowerBoundary, raiseBoundary } from './boundary';
import { SandboxSettings } from './settings';

/** The fault, with what to do about it; or undefined if the sandbox works. */
export async function selfTest(settings: SandboxSettings = SandboxSettings.parse({})): Promise<string | undefined> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'acp-guard-self-test-')));
  const inside = join(folder, 'inside');
  mkdirSync(inside);
  try {
    const boundary = await raiseBoundary({
      files: { writable: [inside], readOnly: [], hidden: [] },
      settings,
      temp: inside,
      portsFile: writeLaunchFile('ports', ''),
      ports: [],
      mayConnect: async () => 'This is a self-test.',
      onRefusedWrite: () => {},
    });
    const marks = [join(inside, 'mark'), join(folder, 'mark')];
    const { argv, env } = await boundary.wrap({ argv: ['touch', ...marks], env: process.env });
    spawnSync(argv[0] as string, argv.slice(1), { env, stdio: 'ignore' });
    const [letIn, letOut] = marks.map((mark) => existsSync(mark));
    if (letOut) return 'The sandbox let a program write outside its folder.';
    return letIn ? undefined : 'The sandbox did not let a program write inside its folder.';
  } catch (error) {
    return messageOf(error);
  } finally {
    await lowerBoundary();
    rmSync(folder, { recursive: true, force: true });
  }
}
