import { Command, CommanderError } from 'commander';
import { description, version } from '../package.json';
import { codeOf, messageOf, UserError } from '../proxy/errors';
import { dataFolder } from '../proxy/home';
import { printable } from '../proxy/printable';

// Loaded on demand: the IDE waits for `run`, and a shell wrapper for `exec`.
const commands: Record<string, () => Promise<{ command: Command }>> = {
  setup: () => import('./commands/setup'),
  doctor: () => import('./commands/doctor'),
  run: () => import('./commands/run'),
  open: () => import('./commands/open'),
  serve: () => import('./commands/serve'),
  demo: () => import('./commands/demo'),
  check: () => import('./commands/check'),
  exec: () => import('./commands/exec'),
  events: () => import('./commands/events'),
  import: () => import('./commands/import'),
  enroll: () => import('./commands/enroll'),
  token: () => import('./commands/token'),
  backup: () => import('./commands/backup'),
};

const USAGE_ERROR = 2;

/** A message may quote a file's name or content. */
const complain = (message: string): void =>
  console.error(`acp-guard: ${message.split('\n').map(printable).join('\n')}`);

async function main(): Promise<void> {
  const program = new Command('acp-guard')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .addHelpText('after', '\nExample:\n  acp-guard setup && acp-guard open');

  const named = Object.entries(commands).filter(([name]) => name === process.argv[2]);
  for (const [, load] of named.length > 0 ? named : Object.entries(commands)) {
    const { command } = await load();
    program.addCommand(command);
  }
  for (const each of [program, ...program.commands.flatMap((command) => [command, ...command.commands])]) {
    each.exitOverride().configureOutput({ outputError: (text) => complain(text.replace(/^error: /, '').trimEnd()) });
  }

  // A reader such as `head` may leave early. `run` and `exec` have a program to see to first.
  if (process.argv[2] !== 'run' && process.argv[2] !== 'exec') {
    process.stdout.on('error', (error) => {
      if (codeOf(error) !== 'EPIPE') throw error;
      process.exit();
    });
  }
  await program.parseAsync(process.argv, { from: 'node' });
}

main().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : USAGE_ERROR);
  // A system error, such as a full disk or a missing permission, names its own cause.
  if (error instanceof UserError || (error instanceof Error && 'syscall' in error)) complain(error.message);
  else if (codeOf(error)?.startsWith('SQLITE_'))
    complain(`Cannot use the database in ${dataFolder()}: ${messageOf(error)}.`);
  else console.error('acp-guard:', error);
  process.exit(error instanceof UserError ? error.exitCode : 1);
});
