#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../package.json';
import { codeOf, UserError } from '../proxy/errors';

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

const program = new Command('acp-guard')
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .addHelpText('after', '\nExample:\n  acp-guard setup && acp-guard open')
  .exitOverride();

const named = Object.entries(commands).filter(([name]) => name === process.argv[2]);
for (const [, load] of named.length > 0 ? named : Object.entries(commands)) {
  const { command } = await load();
  for (const each of [command, ...command.commands]) each.exitOverride();
  program.addCommand(command);
}

// A reader such as `head` may leave early. The proxy has an agent to stop first, and sees to that itself.
if (process.argv[2] !== 'run') {
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
    process.exit();
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : USAGE_ERROR);
  if (!(error instanceof UserError)) throw error;
  console.error(`acp-guard: ${error.message}`);
  process.exit(error.exitCode);
}
