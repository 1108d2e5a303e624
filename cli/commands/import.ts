import { Command } from 'commander';
import { type ImportOptions, importFiles } from '../ide/import';

export const command = new Command('import')
  .summary('read IDE logs, journals or exports')
  .description('Reads IDE logs, a "Get ACP Logs" archive, journals or exports. A log is judged by today\'s policy.')
  .argument('[files...]', 'without any, the logs of the IDEs on this machine are offered')
  .option('-y, --yes', 'import the logs that are found without asking')
  .option('--json', 'print one JSON summary for each file')
  .addHelpText('after', '\nExample:\n  acp-guard import ~/.cache/JetBrains/*/log/acp/acp-transport.log')
  .action(async (files: string[], options: ImportOptions) => {
    process.exitCode = await importFiles(files, options);
  });
