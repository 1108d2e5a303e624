// Where this machine's records go: the team server that it is enrolled with, or else the server that runs here.
import { linkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { codeOf, UserError } from '../errors';
import { dataFolder, privateFolder, readIfPresent, writeAtomically } from '../home';
import { isRunning } from '../identity';
import { parseJsonc, validate } from '../policy/file';

export const DEFAULT_PORT = 7465;
export const SERVER_FILE = 'server.json';
export const ENROLMENT_FILE = 'team.json';
const TOKEN_FILE = 'owner-token';

const address = z.url({ protocol: /^https?$/ });
const Announcement = z.object({ url: address, pid: z.int() });
const Enrolment = z.object({ url: address, token: z.string().check(z.regex(/^[!-~]+$/)) });

export interface Destination {
  /** An origin, without a final slash. */
  url: string;
  token: string;
  team: boolean;
}

export function configuredPort(): number {
  const text = process.env.ACP_GUARD_PORT?.trim();
  if (!text) return DEFAULT_PORT;
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UserError(`ACP_GUARD_PORT must be a number from 0 to 65535, not "${text}".`, 2);
}

/** The prefix lets redaction, and secret scanners, know one. */
export function newToken(): string {
  return `acpg_${Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString('hex')}`;
}

/** The token of the data folder's owner, made on first use. */
export function ownerToken(folder: string): string {
  const file = join(folder, TOKEN_FILE);
  const token = readIfPresent(file)?.trim();
  if (token) return token;
  if (token === '') throw new UserError(`${file} is empty. Delete it, and a new token is made.`);
  const draft = join(privateFolder(folder), `${TOKEN_FILE}.${process.pid}.tmp`);
  try {
    writeFileSync(draft, `${newToken()}\n`, { mode: 0o600, flush: true });
    // Unlike a rename, a link fails if another process came first, so all agree on one token.
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return ownerToken(folder);
}

/** Tells this machine's proxies where the server listens. Returns the way to take that back. */
export function announceServer(folder: string, url: string): () => void {
  const file = join(folder, SERVER_FILE);
  writeAtomically(file, JSON.stringify({ url: new URL(url).origin, pid: process.pid }));
  return () => {
    if (runningServer(folder)?.pid === process.pid) rmSync(file, { force: true });
  };
}

export function runningServer(folder: string): z.infer<typeof Announcement> | undefined {
  try {
    const server = Announcement.parse(JSON.parse(readIfPresent(join(folder, SERVER_FILE)) ?? ''));
    return isRunning(server.pid) ? server : undefined;
  } catch {
    return undefined;
  }
}

export function enrolment(folder: string): z.infer<typeof Enrolment> | undefined {
  const file = join(folder, ENROLMENT_FILE);
  const text = readIfPresent(file);
  return text === undefined ? undefined : validate(Enrolment, parseJsonc(text, file), file);
}

/** The owner's token goes only to a server that announced itself, never to whatever listens on the usual port. */
export function destinationOf(folder: string): Destination | undefined {
  const team = enrolment(folder);
  if (team) return { ...team, team: true };
  const server = runningServer(folder);
  return server && { url: server.url, token: ownerToken(folder), team: false };
}

/** The event's page in the dashboard. It holds no secret, since the agent may read it. */
export function eventLink(eventId: string, folder: string = dataFolder()): string {
  return `${dashboardUrl(folder)}/events?event=${encodeURIComponent(eventId)}`;
}

function dashboardUrl(folder: string): string {
  try {
    return (enrolment(folder) ?? runningServer(folder))?.url ?? `http://127.0.0.1:${configuredPort() || DEFAULT_PORT}`;
  } catch {
    // A refusal must still reach the user when a setting is broken.
    return `http://127.0.0.1:${DEFAULT_PORT}`;
  }
}
