import { Command } from 'commander';
import { configuredPort, DEFAULT_PORT } from '../../proxy/audit/destination';
import { dataFolder } from '../../proxy/home';
import type { NetworkOptions } from '../../server/network';
import { wholeNumber } from '../options';
import { serveUntilStopped } from '../serving';

export const command = new Command('serve')
  .summary('serve the dashboard and store events')
  .description('Serves the dashboard, and stores what proxies report.')
  .option('--open', 'open it in the browser, when run on a terminal')
  .option(
    '--port <number>',
    `the port; 0 takes a free one (default: ACP_GUARD_PORT, or ${DEFAULT_PORT})`,
    wholeNumber(0, 65_535),
  )
  .option('--host <address>', 'the address to listen on; beyond loopback it needs --cert or --public-url', '127.0.0.1')
  .option('--cert <file>', 'serve HTTPS with this certificate (PEM)')
  .option('--key <file>', "the certificate's private key (PEM)")
  .option('--public-url <url>', 'the HTTPS address at which people reach it, as through a reverse proxy')
  .addHelpText(
    'after',
    '\nExamples:\n  acp-guard serve --open\n  acp-guard serve --public-url https://guard.example.com',
  )
  .action(async ({ open, port = configuredPort(), ...network }: Partial<NetworkOptions> & { open?: boolean }) => {
    const { startServer } = await import('../../server/start');
    await serveUntilStopped(await startServer({ folder: dataFolder(), port, ...network }), { open });
    process.exit();
  });
