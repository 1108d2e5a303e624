// Shows what would change in each IDE's file, asks, and saves.
import { structuredPatch } from 'diff';
import { redact } from '../../proxy/audit/redact';
import { messageOf, UserError } from '../../proxy/errors';
import { findIdes, type IdeConfig, parseConfig, readConfig } from '../../server/setup/config';
import { guardProgram } from '../../server/setup/launch';
import type { Ide } from '../../server/setup/locations';
import { NODE_FIX, nodeFault, offersFor } from '../../server/setup/offers';
import { paint, printable } from '../output';
import { confirm } from './confirm';
import { changesTo, originalText, remember } from './ledger';
import { type Plan, planSetup, planUndo } from './plan';
import { sandboxAdvice } from './sandbox-advice';
import { save } from './save';

export interface SetupOptions {
  yes?: boolean;
  dryRun?: boolean;
  undo?: boolean;
  /** Whether to offer entries for known agents. */
  add: boolean;
}

const MARKS = { '+': 'green', '-': 'red' } as const;

function showDifference(before: string, after: string): void {
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 1 });
  for (const { lines, newStart } of hunks) {
    console.log(paint('dim', `  line ${newStart}`));
    for (const line of lines.filter((each) => !each.startsWith('\\'))) {
      // Entries often hold API keys, and this output is often pasted somewhere.
      const shown = printable(redact(line.replace(/\r$|\uFEFF/g, '').replaceAll('\t', '  ')));
      console.log(`  ${paint(MARKS[line[0] as keyof typeof MARKS] ?? 'dim', shown)}`);
    }
  }
}

function planFor(ide: Ide, { undo, add }: SetupOptions): { config: IdeConfig; plan: Plan } {
  const config = readConfig(ide);
  const changes = changesTo(ide.file);
  const plan = undo ? planUndo(config, changes) : planSetup(config, add ? offersFor(config) : [], changes);
  if (undo) plan.text = originalText(config) ?? plan.text;
  // Also proves that the edited text still parses.
  const { entries } = parseConfig(ide, plan.text);
  if (undo) return { config, plan };
  for (const { name, argv } of entries) {
    const fault = nodeFault(argv);
    if (fault) plan.warnings.push(`${name}: ${fault} ${NODE_FIX}`);
  }
  for (const id of config.managed) {
    plan.warnings.push(
      `${id} is started by the IDE itself and stays unguarded. Use a guarded entry, and remove it there.`,
    );
  }
  if (entries.length === 0) {
    plan.warnings.push('No agent found. Install one, or add its entry to this file, then run acp-guard setup again.');
  }
  return { config, plan };
}

function show({ text }: IdeConfig, plan: Plan, undo: boolean | undefined): void {
  for (const step of plan.steps) console.log(`  ${printable(step)}`);
  if (plan.steps.length > 0) showDifference(text ?? '', plan.text ?? '');
  else console.log(`  Nothing to ${undo ? 'undo' : 'change'}.`);
  for (const warning of plan.warnings) console.log(`  ${paint('yellow', 'Warning:')} ${printable(warning)}`);
}

/** Gives the exit code. A fault in one IDE's file does not hold up the other. */
export async function setUp(options: SetupOptions): Promise<number> {
  let exitCode = 0;
  const attempt = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      console.error(`acp-guard: ${printable(error.message)} It was left as it is.`);
      exitCode = 1;
    }
  };

  const pending: { config: IdeConfig; plan: Plan }[] = [];
  for (const ide of findIdes()) {
    console.log(`${paint('bold', ide.name)}  ${paint('dim', printable(ide.file))}`);
    attempt(() => {
      const { config, plan } = planFor(ide, options);
      show(config, plan, options.undo);
      if (plan.steps.length > 0) pending.push({ config, plan });
    });
    console.log();
  }
  if (!options.undo && /[\\/]_npx[\\/]/.test(guardProgram().join())) {
    console.log("This acp-guard is in npx's cache, which npm may empty. Install it, and run setup again.\n");
  }
  if (pending.length === 0) return exitCode;
  if (options.dryRun) {
    console.log('Dry run: nothing was written.');
    return exitCode;
  }
  if (!options.yes && !(await confirm('Make these changes?'))) {
    console.log('Nothing was written. To go ahead without the question, pass --yes.');
    return process.stdin.isTTY ? exitCode : 1;
  }

  for (const { config, plan } of pending) {
    attempt(() => {
      const backup = save(config, plan.text);
      remember(config, backup, plan.text, plan.changes);
      const done = `${plan.text === undefined ? 'Removed' : 'Wrote'} ${config.ide.file}`;
      console.log(backup ? `${done} ${paint('dim', `(backup: ${backup})`)}` : done);
    });
  }
  if (options.undo || exitCode !== 0) return exitCode;
  console.log('Start a new chat in the IDE. To test the entries: acp-guard doctor');
  // A bad policy is no fault of the set-up, but no agent will start with it.
  const advice = await sandboxAdvice().catch(
    (error) => `${paint('yellow', 'Warning:')} ${printable(messageOf(error))}`,
  );
  if (advice) console.log(`\n${advice}`);
  return 0;
}
