import { Command, InvalidArgumentError } from 'commander';
import { configuredPort } from '../../proxy/audit/destination';
import { wholeNumber } from '../options';
import { serveUntilStopped } from '../serving';

function parseDate(text: string): number {
  const time = Date.parse(text);
  if (time >= Date.UTC(2000, 0)) return time;
  throw new InvalidArgumentError('Give a time such as 2027-01-15T12:00Z.');
}

export const command = new Command('demo')
  .summary('show the dashboard on sample data')
  .description('Shows the dashboard on sample data, in a temporary folder of its own.')
  .option('--no-open', 'do not open it in the browser')
  .option('--port <number>', 'the port (default: ACP_GUARD_PORT, or a free one)', wholeNumber(0, 65_535))
  .option('--now <time>', 'date the sessions back from this time, for repeatable screenshots', parseDate)
  .addHelpText('after', '\nExample:\n  acp-guard demo')
  .action(async ({ open, port, now }: { open: boolean; port?: number; now?: number }) => {
    const { startDemo } = await import('../../server/demo/start');
    console.error('Playing the sample sessions through the guard. No command is executed.');
    // The usual port stays free for the real dashboard, to which the links in agents' chats lead.
    const server = await startDemo(port ?? (process.env.ACP_GUARD_PORT ? configuredPort() : 0), now);
    await serveUntilStopped(server, { open });
    process.exit();
  });
