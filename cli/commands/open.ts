import { spawn } from 'node:child_process';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Command } from 'commander';
import { enrolment, ownerToken } from '../../proxy/audit/destination';
import { UserError } from '../../proxy/errors';
import { dataFolder, privateFolder } from '../../proxy/home';
import { serverOf, signInLink } from '../../server/local';
import { openBrowser, openSignedIn } from '../serving';

const POLL_MS = 30;

async function startInBackground(folder: string): Promise<string> {
  const log = join(privateFolder(folder), 'server.log');
  const child = spawn(process.execPath, [process.argv[1] as string, 'serve'], {
    cwd: folder,
    env: { ...process.env, ACP_GUARD_HOME: folder },
    stdio: ['ignore', 'ignore', openSync(log, 'w', 0o600)],
    detached: true,
    windowsHide: true,
  });
  child.unref();
  for (;;) {
    await setTimeout(POLL_MS);
    const address = await serverOf(folder);
    if (address) {
      console.error(`Started the server in the background, as process ${child.pid}.`);
      return address;
    }
    if (child.exitCode !== null || child.signalCode !== null) {
      throw new UserError(`The server did not start. ${readFileSync(log, 'utf8').replace('acp-guard: ', '').trim()}`);
    }
  }
}

export const command = new Command('open')
  .summary('open the dashboard, signed in')
  .description('Opens the dashboard signed in, starting the server if need be.')
  .option('--print', 'only print the link')
  .addHelpText('after', '\nExample:\n  acp-guard open')
  .action(async ({ print }: { print?: boolean }) => {
    const folder = dataFolder();
    const team = enrolment(folder);
    if (team) {
      console.error("This machine reports to its team's server. Sign in there with a reviewer's or an admin's token.");
      console.log(team.url);
      if (!print) openBrowser(team.url);
      return;
    }
    const address = (await serverOf(folder)) ?? (await startInBackground(folder));
    console.log(signInLink(address, ownerToken(folder)));
    if (!print) await openSignedIn(address, ownerToken(folder));
  });
