import { Command } from 'commander';
import { type SetupOptions, setUp } from '../ide/setup';

export const command = new Command('setup')
  .summary('guard the agents of the IDEs on this machine')
  .description('Puts the guard in front of the agents in JetBrains IDEs, Android Studio and Zed.')
  .option('-y, --yes', 'do not ask before writing')
  .option('--dry-run', 'show the change and write nothing')
  .option('--undo', 'take the guard out again, keeping later edits')
  .option('--no-add', 'guard the configured agents, and offer no new entries')
  .addHelpText('after', '\nExample:\n  acp-guard setup --dry-run')
  .action(async (options: SetupOptions) => {
    process.exitCode = await setUp(options);
  });
