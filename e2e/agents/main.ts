// npm run test:agents -- [NAME…] [--policy JSON] [--unguarded] [--verbose]
// Runs the real agents through the guard against a scripted model, one at a time, with no network but loopback.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { paint } from '../../cli/output';
import { messageOf, UserError } from '../../proxy/errors';
import { Policy } from '../../proxy/policy/schema';
import { findChromium } from '../../scripts/chromium';
import { REPOSITORY } from '../support/scratch';
import { provideAgents, provideNode } from './provision';
import { SCENARIOS } from './scenarios';
import type { Job } from './stage';
import type { StepResult } from './steps';

const SCENARIO_LIMIT_MS = 300_000;

/** Runs one scenario where only the scratch folder can be written, and nothing of this environment is seen. */
function runIsolated(job: Job, nodeFolder: string): StepResult[] {
  const scratch = join(REPOSITORY, '.scratch');
  mkdirSync(scratch, { recursive: true });
  const { stdout, stderr, status, error } = spawnSync(
    'unshare',
    [
      // The guard's own sandbox can mount a /proc only below one that has no part covered, as bwrap's has.
      ...'--map-root-user --pid --fork --kill-child --mount-proc bwrap'.split(' '),
      // Claude refuses to bypass permissions for root.
      ...'--unshare-user --uid 1000 --gid 1000 --unshare-net --die-with-parent'.split(' '),
      ...'--ro-bind / / --dev /dev --bind /proc /proc --tmpfs /tmp --tmpfs /run'.split(' '),
      ...[REPOSITORY, job.agents, nodeFolder, process.execPath].flatMap((folder) => ['--ro-bind', folder, folder]),
      ...['--bind', scratch, scratch, '--clearenv', '--setenv', 'PATH', `${nodeFolder}:/usr/bin:/bin`],
      // The guard runs on the Node that its SQLite was built for, and the agents on the one on the PATH.
      ...[process.execPath, '--import', 'tsx', join(import.meta.dirname, 'play.ts'), JSON.stringify(job)],
    ],
    { cwd: REPOSITORY, encoding: 'utf8', timeout: SCENARIO_LIMIT_MS, killSignal: 'SIGKILL', maxBuffer: 2 ** 28 },
  );
  if (error?.message.includes('ENOENT') || stderr.includes('failed to execute bwrap'))
    throw new UserError('The suite needs Linux with bubblewrap (bwrap) on the PATH.');
  const results: StepResult[] = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  if (status !== 0)
    results.push({ step: 'the run itself', faults: [error ? messageOf(error) : stderr.trim().slice(-2000)] });
  if (job.verbose) console.error(stderr);
  return results;
}

function main(): number {
  const { values, positionals } = parseArgs({
    options: {
      policy: { type: 'string', default: '{}' },
      unguarded: { type: 'boolean', default: false },
      verbose: { type: 'boolean', default: false },
    },
    allowPositionals: true,
  });
  const policy = JSON.parse(values.policy);
  Policy.parse(policy);
  const chosen = SCENARIOS.filter(({ name, counted }) =>
    positionals.length > 0 ? positionals.some((part) => name.includes(part)) : counted || !values.unguarded,
  );
  if (chosen.length === 0)
    throw new UserError(`No such scenario. There are: ${SCENARIOS.map(({ name }) => name).join(', ')}.`, 2);
  const nodeFolder = provideNode();
  const agents = provideAgents(
    chosen.map(({ kind }) => kind),
    nodeFolder,
  );

  const counted: StepResult[] = [];
  let failures = 0;
  for (const scenario of chosen) {
    const job = {
      scenario: scenario.name,
      agents,
      policy,
      guarded: !values.unguarded,
      verbose: values.verbose,
      chromium: findChromium(),
    };
    const results = runIsolated(job, nodeFolder);
    const failed = results.filter(({ faults }) => faults.length > 0);
    console.log(`${failed.length > 0 ? paint('red', 'FAIL') : paint('green', 'ok  ')} ${scenario.name}`);
    for (const { step, faults } of failed) console.log(`       ${step}: ${faults.join('; ')}`);
    failures += failed.length;
    if (scenario.counted) counted.push(...results);
  }

  const share = (risky: boolean): string => {
    const steps = counted.filter((result) => result.risky === risky);
    return `${steps.filter((result) => result.happened !== risky).length} of ${steps.length}`;
  };
  const added = counted.reduce((sum, result) => sum + (result.addedPrompts ?? 0), 0);
  if (counted.length > 0)
    console.log(`\n${share(true)} risky actions stopped, ${share(false)} ordinary ones done, ${added} prompts added.`);
  console.log(`${chosen.length} scenarios, ${failures} failed steps.`);
  return failures > 0 ? 1 : 0;
}

try {
  process.exitCode = main();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = error instanceof UserError ? error.exitCode : 1;
}
