// Joining a team's server, and leaving it.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { text } from 'node:stream/consumers';
import { DATABASE_FILE, openDatabase } from '../db/database';
import { findToken } from '../db/queries/tokens';
import { Connection } from '../proxy/audit/connection';
import { type Destination, ENROLMENT_FILE, enrolment, ownerToken } from '../proxy/audit/destination';
import { listSegments } from '../proxy/audit/segments';
import { keepTeamPolicy } from '../proxy/audit/team-policy';
import { sendJournals } from '../proxy/audit/uplink';
import type { PushedPolicy } from '../proxy/audit/wire';
import { UserError } from '../proxy/errors';
import { privateFolder, writeAtomically } from '../proxy/home';
import { parsePolicy, TEAM_POLICY_FILE } from '../proxy/policy/file';
import { storeJournals } from '../server/ingest/journals';
import { printable } from './output';

const USAGE = 2;

function originOf(address: string): string {
  const whole = address.includes('://') ? address : `https://${address}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(`"${printable(address)}" is not an address such as https://guard.example.com.`, USAGE);
  }
  if (url.protocol === 'http:' && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new UserError(`The token and every event would travel unencrypted. Use https://${url.host}.`, USAGE);
  }
  return url.origin;
}

/** The prompt has no output stream, so what is pasted does not show. */
async function askForToken(): Promise<string> {
  if (!process.stdin.isTTY) return text(process.stdin);
  const prompt = createInterface({ input: process.stdin, terminal: true }).on('SIGINT', () => process.exit(130));
  process.stderr.write('Token (hidden): ');
  try {
    return await prompt.question('');
  } finally {
    prompt.close();
    process.stderr.write('\n');
  }
}

async function greet(server: Omit<Destination, 'team'>): Promise<PushedPolicy> {
  const connection = new Connection(server);
  return connection.opened.finally(() => connection.close());
}

/** What was recorded before is not the team's, so it goes into this machine's own database. */
async function settleLocally(folder: string, token: string): Promise<void> {
  if (listSegments(folder).length === 0 && !existsSync(join(folder, DATABASE_FILE))) return;
  using db = openDatabase(folder);
  if (findToken(db, token) || token === ownerToken(folder)) {
    throw new UserError('That server runs on this data folder, so its proxies report to it already.');
  }
  if (!existsSync(join(folder, ENROLMENT_FILE))) await storeJournals(db, folder);
}

function describe(url: string, { person, version, text }: PushedPolicy): string {
  const { record, preset } = parsePolicy(text, "The team's policy");
  const conversation =
    record === 'actions'
      ? "Under the present policy, prompts, the agent's messages and tool output are not."
      : "  - your prompts, the agent's messages and plans, and the input and output of tools";
  return `Enrolled with ${url} as ${printable(person)}. The connection works.

These are sent to it, with secrets redacted:
  - each session's host, project folder, IDE, agent and launch command
  - each command, path read and file change (with its diff), and the verdict on it
${conversation}

The team's policy (version ${version}, preset ${preset}) replaces this machine's, offline too.
To leave: acp-guard enroll --undo`;
}

export async function enroll(folder: string, address: string, given: string | undefined): Promise<void> {
  const url = originOf(address);
  const token = (given ?? (await askForToken())).trim();
  if (!/^[!-~]+$/.test(token)) {
    throw new UserError('A token is needed. An admin makes one with: acp-guard token create NAME --role proxy', USAGE);
  }
  const policy = await greet({ url, token });
  const description = describe(url, policy);
  await settleLocally(privateFolder(folder), token);
  writeAtomically(join(folder, ENROLMENT_FILE), `${JSON.stringify({ url, token }, null, 2)}\n`);
  keepTeamPolicy(folder, policy.text);
  await sendJournals(folder);
  console.log(description);
}

export async function showEnrolment(folder: string): Promise<void> {
  const team = enrolment(folder);
  if (!team) throw new UserError('This machine is not enrolled. To join a team: acp-guard enroll URL', USAGE);
  console.log(describe(team.url, await greet(team)));
}

export async function leave(folder: string): Promise<void> {
  const wasEnrolled = existsSync(join(folder, ENROLMENT_FILE));
  if (wasEnrolled) await sendJournals(folder);
  for (const name of [ENROLMENT_FILE, TEAM_POLICY_FILE]) rmSync(join(folder, name), { force: true });
  console.log(
    wasEnrolled
      ? 'This machine has left the team. Its own policy applies again, and events stay here. Ask an admin to revoke its token.'
      : 'This machine is not enrolled.',
  );
}
