// What the commands that start or show the dashboard share.
import { spawn } from 'node:child_process';
import { setInterval } from 'node:timers/promises';
import { ownerToken } from '../proxy/audit/destination';
import { messageOf, UserError } from '../proxy/errors';
import { HANDOVER_PATH } from '../server/local';
import type { RunningServer } from '../server/start';

const CHECK_MS = 1000;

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

/** Prints the link, and serves until the process is told to stop or its database is gone. A second signal stops it at once. */
export async function serveUntilStopped(server: RunningServer, { open }: { open?: boolean }): Promise<void> {
  const stop = new AbortController();
  const onSignal = (): void => stop.abort();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, onSignal);
  console.log(`The dashboard is ready. This link signs you in, so keep it to yourself:\n\n  ${server.link}\n`);
  if (open && process.stdout.isTTY) openSignedIn(server.localAddress, ownerToken(server.app.folder)).catch(() => {});
  try {
    for await (const _ of setInterval(CHECK_MS, undefined, { signal: stop.signal })) server.app.db.checkInPlace();
  } catch (error) {
    // It would hold the port against a new server, and nobody could sign in to it.
    if (!stop.signal.aborted) throw new UserError(`${messageOf(error)}, so the server has stopped. Start it again.`);
  } finally {
    for (const signal of signals) process.off(signal, onSignal);
    await server.close();
  }
}
