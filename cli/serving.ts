// What the commands that start or show the dashboard share.
import { spawn } from 'node:child_process';
import { ownerToken } from '../proxy/audit/destination';
import { HANDOVER_PATH } from '../server/local';
import type { RunningServer } from '../server/start';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** The link is printed too, so a machine without a browser loses nothing. */
export function openBrowser(link: string): void {
  const [program = 'xdg-open', ...args] = process.env.BROWSER
    ? [process.env.BROWSER]
    : (OPENERS[process.platform] ?? []);
  spawn(program, [...args, link], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

/** Gives the browser a link that works once, so that the token is on no command line. */
export async function openSignedIn(address: string, token: string): Promise<void> {
  const response = await fetch(address + HANDOVER_PATH, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
  });
  openBrowser(address + (response.ok ? await response.text() : ''));
}

/** Prints the link, and serves until the process is told to stop. A second signal stops it at once. */
export async function serveUntilStopped(server: RunningServer, { open }: { open?: boolean }): Promise<void> {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  await new Promise<void>((resolve) => {
    const stop = (): void => {
      for (const signal of signals) process.off(signal, stop);
      resolve();
    };
    for (const signal of signals) process.on(signal, stop);
    console.log(`The dashboard is ready. This link signs you in, so keep it to yourself:\n\n  ${server.link}\n`);
    if (open && process.stdout.isTTY) openSignedIn(server.localAddress, ownerToken(server.app.folder)).catch(() => {});
  });
  await server.close();
}
