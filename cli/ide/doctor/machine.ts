// The checks that are about no one agent.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { findKey } from '../../../proxy/advisor/key';
import { HARMLESS, rate } from '../../../proxy/advisor/rate';
import { serviceOf } from '../../../proxy/advisor/service';
import { destinationOf, enrolment, isRunning } from '../../../proxy/audit/destination';
import { SEGMENT_NAME } from '../../../proxy/audit/journal';
import type { Policy } from '../../../proxy/policy/schema';
import { fault, off, ok, type Result, warning } from './finding';
import { segmentsIn } from './journals';

const HEALTH_MS = 5000;
/** A running server collects a dead proxy's journal well within this time. */
const OVERDUE_MS = 60_000;

export function checkPolicy(folder: string, { preset }: Policy): Result {
  const text = `${enrolment(folder) ? "The team's" : "This machine's"} policy is valid, with the ${preset} preset.`;
  if (preset !== 'observe') return ok(text);
  return warning(`${text} It stops only the locked rules.`, 'To stop more, choose standard on the Policy page.');
}

export async function checkServer(folder: string): Promise<Result> {
  const destination = destinationOf(folder);
  if (!destination) return off('No server is running. Agents are guarded without one.', 'Run acp-guard open.');
  const { url, team } = destination;
  const response = await fetch(`${url}/healthz`, { signal: AbortSignal.timeout(HEALTH_MS) }).catch(() => undefined);
  if (response?.ok) return ok(`${team ? 'The team server' : 'The server'} answers at ${url}.`);
  return fault(
    response ? `${url} answers with status ${response.status}.` : `${url} does not answer.`,
    team ? 'Check your network or VPN, or ask whoever runs the server.' : 'Stop that server, and run acp-guard open.',
  );
}

export function checkJournals(folder: string): Result {
  const unsent = segmentsIn(folder).flatMap((file) => {
    const [, journal, , pid] = SEGMENT_NAME.exec(basename(file)) ?? [];
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats && !isRunning(Number(pid)) ? { journal, size: stats.size, age: Date.now() - stats.mtimeMs } : [];
  });
  if (unsent.length === 0) return ok('No finished journal waits to be sent.');
  const count = new Set(unsent.map(({ journal }) => journal)).size;
  const kib = Math.ceil(unsent.reduce((sum, { size }) => sum + size, 0) / 1024);
  const text = `${count === 1 ? '1 journal waits' : `${count} journals wait`} to be sent (${kib} KiB).`;
  const destination = destinationOf(folder);
  if (!destination) return warning(text, 'Run acp-guard open: the server stores them as it starts.');
  if (unsent.every(({ age }) => age < OVERDUE_MS)) return ok(text);
  return destination.team
    ? warning(text, 'The next guarded chat sends them, if the team server can be reached.')
    : fault(text, "The server does not take them. Look at its output, and at the disk's free space.");
}

export async function checkAdvisor(folder: string, { advisor }: Policy): Promise<Result> {
  if (!advisor.provider) return off('The advisor is off.');
  const service = serviceOf({ ...advisor, provider: advisor.provider });
  const key = findKey(folder, service);
  const rating = await rate({ service, key: key?.value, timeoutMs: advisor.timeoutMs }, HARMLESS);
  if (rating.status !== 'rated') return fault(rating.error, 'Correct the provider or its key on the Advisor page.');
  const text = `${rating.model ?? service.model} answered in ${rating.latencyMs} ms.`;
  if (!key || key.source === 'stored' || findKey(folder, service, {} as NodeJS.ProcessEnv)) return ok(text);
  return warning(
    `${text} Its key is in ${key.source}, which an IDE may not see.`,
    'Store the key on the Advisor page.',
  );
}
