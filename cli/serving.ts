// What the commands that start or show the dashboard share.
import { spawn } from 'node:child_process';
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
    if (open && process.stdout.isTTY) openBrowser(server.link);
  });
  await server.close();
}
