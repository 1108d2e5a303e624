// Plays each sample session through a real `acp-guard run`, in a scratch home folder, and reads its journal.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism, devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startStandIn } from '../../proxy/advisor/stand-in';
import { journalFolder } from '../../proxy/audit/journal';
import { AuditRecord } from '../../proxy/audit/schema';
import { codeOf, messageOf, UserError } from '../../proxy/errors';
import { privateFolder } from '../../proxy/home';
import { POLICY_FILE } from '../../proxy/policy/file';
import { playIde } from './ide';
import { applyEdits, createProject } from './project';
import { restamp } from './restamp';
import type { Script } from './script';
import { SCRIPTS } from './sessions';

const PROGRAM = join(import.meta.dirname, 'acp-guard.js');
const AGENT = join(import.meta.dirname, 'sample-agent.js');
/** The stand-in answers at once, but a busy machine must not turn that into a failure. */
const ADVISOR_TIMEOUT_MS = 60_000;

interface Stage {
  scratch: string;
  template: string;
  policy: object;
  now: number;
}

/** Nothing of the user's environment but the way to programs. */
function environmentOf(folder: string): NodeJS.ProcessEnv {
  const home = join(folder, 'home');
  return {
    NODE_ENV: 'production',
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    TMPDIR: privateFolder(join(folder, 'tmp')),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CEILING_DIRECTORIES: folder,
  };
}

function readJournals(data: string): AuditRecord[] {
  return readdirSync(journalFolder(data))
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .flatMap((name) => readFileSync(join(journalFolder(data), name), 'utf8').split('\n'))
    .filter(Boolean)
    .map((line) => AuditRecord.parse(JSON.parse(line)));
}

async function play(id: string, script: Script, { scratch, template, policy, now }: Stage): Promise<AuditRecord[]> {
  const home = join(scratch, id, 'home');
  const [project, data] = [join(home, script.seat.project), join(home, '.acp-guard')];
  cpSync(template, project, { recursive: true });
  applyEdits(project, script.uncommitted ?? []);
  mkdirSync(data);
  writeFileSync(join(data, POLICY_FILE), JSON.stringify(policy));

  const kind = script.agent === 'in-house-agent' ? [] : ['--agent', script.agent];
  const proxy = spawn(process.execPath, [PROGRAM, 'run', ...kind, '--', process.execPath, AGENT, id], {
    cwd: project,
    env: environmentOf(join(scratch, id)),
  });
  const ended = Promise.all([text(proxy.stderr), once(proxy, 'close')]);
  const fault = await playIde(script, project, proxy).catch(messageOf);
  proxy.stdin.end();
  proxy.stdout.resume();
  const [complaints] = await ended;
  if (fault) throw new UserError(`The sample session “${script.title}” failed: ${fault}\n${complaints}`.trim());
  return restamp(readJournals(data), { id, script, home, now });
}

/** The records of all sample sessions. The same `now` gives the same records, on any machine. */
export async function recordSamples(now: number): Promise<AuditRecord[]> {
  await using model = await startStandIn();
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'acp-guard-samples-')));
  try {
    const template = join(scratch, 'template');
    createProject(template, environmentOf(scratch));
    const stage = { scratch, template, now, policy: { advisor: { ...model.settings, timeoutMs: ADVISOR_TIMEOUT_MS } } };

    const recorded: AuditRecord[][] = [];
    const queue = Object.entries(SCRIPTS).entries();
    const players = Array.from({ length: availableParallelism() }, async () => {
      for (const [index, [id, script]] of queue) recorded[index] = await play(id, script, stage);
    });
    // Every proxy has ended before its folder is removed, even if one failed.
    await Promise.allSettled(players);
    await Promise.all(players);
    return recorded.flat();
  } catch (error) {
    const isGitMissing = codeOf(error) === 'ENOENT' && (error as NodeJS.ErrnoException).path === 'git';
    throw isGitMissing ? new UserError('The sample project needs git, which is not on the PATH.') : error;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
