import { dataFolder } from '../../../proxy/home';
import { loadPolicy, POLICY_FILE } from '../../../proxy/policy/file';
import type { Policy } from '../../../proxy/policy/schema';
import { findIdes, type IdeConfig, readConfig } from '../../../server/setup/config';
import { guardEnvironment, guardProgram, isInPlace, splitGuarded } from '../../../server/setup/launch';
import { paint, printable } from '../../output';
import { sendCanaries } from './canary';
import { checkEntry, checkManaged, SETUP_FIX } from './entries';
import { examine, type Finding, fault, off } from './finding';
import { checkAdvisor, checkJournals, checkPolicy, checkSandbox, checkServer } from './machine';

export interface DoctorOptions {
  json?: boolean;
  /** Seconds that an agent may take to answer. */
  timeout: number;
}

const LOOKS = { ok: ['✓', 'green'], off: ['–', 'dim'], warning: ['!', 'yellow'], fault: ['✗', 'red'] } as const;

async function* examineAll(timeoutMs: number): AsyncGenerator<Finding> {
  const folder = dataFolder();
  const storeFix = `Check that ${folder} is writable. If you have changed Node, install acp-guard again with it.`;
  let policy: Policy | undefined;
  yield* await examine('policy', `Correct ${POLICY_FILE}: no agent starts until it is valid.`, () => {
    policy = loadPolicy(folder);
    return checkPolicy(folder, policy);
  });
  yield* await examine('server', 'Run acp-guard enroll again.', () => checkServer(folder));
  yield* await examine('journals', storeFix, () => checkJournals(folder));
  // Every launch would fail for the same reason.
  if (!policy) return;
  const valid = policy;
  yield* await examine('advisor', 'Correct it on the Advisor page.', () => checkAdvisor(folder, valid));
  yield* await examine('sandbox', 'Correct its settings on the Policy page.', () => checkSandbox(valid));

  const configs: IdeConfig[] = [];
  for (const ide of findIdes()) {
    yield* await examine(ide.name, 'Correct the file: the IDE cannot read it either.', () => {
      const config = readConfig(ide);
      configs.push(config);
      return config.entries.length + config.managed.length > 0 ? [] : off(`${ide.file} lists no agent.`);
    });
  }
  const entries = configs.flatMap((config) => config.entries);
  if (entries.length === 0)
    yield { subject: 'agents', ...fault('No agent is set up to run through the guard.', SETUP_FIX) };
  // Agents are slow to start, so all start at once.
  const trials = configs.flatMap((config) => [
    ...config.entries.map((entry) =>
      examine(`${config.ide.name}: ${entry.name}`, SETUP_FIX, () => checkEntry(entry, timeoutMs)),
    ),
    ...config.managed.map((id) => examine(`${config.ide.name}: ${id}`, SETUP_FIX, () => checkManaged(id, config))),
  ]);
  for (const trial of trials) yield* await trial;

  const { guard, env } = entries
    .map((entry) => ({ guard: splitGuarded(entry.argv)?.guard ?? [], env: entry.env }))
    .find((each) => isInPlace(each.guard)) ?? { guard: guardProgram(), env: guardEnvironment() };
  yield* await examine('canary', `${storeFix} The policy must allow echo.`, () => sendCanaries(guard, env, timeoutMs));
}

function show({ subject, status, text, fix }: Finding, previous: Finding | undefined): void {
  const [mark, colour] = LOOKS[status];
  if (subject !== previous?.subject) console.log(paint('bold', printable(subject)));
  console.log(`  ${paint(colour, mark)} ${printable(text)}`);
  if (fix) console.log(`    ${paint('dim', status === 'off' ? printable(fix) : `Fix: ${printable(fix)}`)}`);
}

/** Gives the exit code. */
export async function doctor({ json, timeout }: DoctorOptions): Promise<number> {
  const findings: Finding[] = [];
  for await (const finding of examineAll(timeout * 1000)) {
    if (!json) show(finding, findings.at(-1));
    findings.push(finding);
  }
  const faults = findings.filter(({ status }) => status === 'fault').length;
  if (json) console.log(JSON.stringify({ ok: faults === 0, findings }, null, 2));
  else console.log(`\n${faults === 0 ? 'No faults' : faults === 1 ? '1 fault' : `${faults} faults`} found.`);
  return faults === 0 ? 0 : 1;
}
