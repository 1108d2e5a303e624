// The checks that are about no one agent.
import { openDatabase } from '../../../db/database';
import { findKey } from '../../../proxy/advisor/key';
import { HARMLESS, rate } from '../../../proxy/advisor/rate';
import { serviceOf } from '../../../proxy/advisor/service';
import { destinationOf, enrolment } from '../../../proxy/audit/destination';
import { listSegments, type Segment, sizeOf } from '../../../proxy/audit/segments';
import { sendJournals } from '../../../proxy/audit/uplink';
import type { Policy } from '../../../proxy/policy/schema';
import { selfTest } from '../../../proxy/sandbox/self-test';
import { runtimeOf } from '../../../proxy/sandbox/settings';
import { storeJournals } from '../../../server/ingest/journals';
import { TURN_ON_SANDBOX } from '../sandbox-advice';
import { fault, off, ok, type Result, warning } from './finding';

const HEALTH_MS = 5000;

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

/** Sends what finished proxies left behind, which shows whether that works. */
export async function checkJournals(folder: string): Promise<Result> {
  const unsent = (): Segment[] => listSegments(folder).filter(({ state }) => state !== 'live');
  const found = unsent();
  if (found.length === 0) return ok('No journal waits to be sent.');
  const count = new Set(found.map(({ journal }) => journal)).size;
  const kib = Math.ceil(found.reduce((sum, segment) => sum + sizeOf(segment), 0) / 1024);
  const text = `${count === 1 ? '1 journal was' : `${count} journals were`} unsent (${kib} KiB)`;
  if (enrolment(folder)) await sendJournals(folder);
  else {
    using db = openDatabase(folder);
    await storeJournals(db, folder);
  }
  if (!unsent().some(({ file }) => found.some((each) => each.file === file))) return ok(`${text}, and stored now.`);
  return fault(`${text}, and still cannot be stored.`, "Check the server, your token, and the disk's free space.");
}

export async function checkSandbox(policy: Policy): Promise<Result> {
  const runtime = runtimeOf(policy);
  if (runtime === 'wrapper') return ok('Agents run in your own wrapper, which each launch below tries.');
  if (runtime === 'off' && policy.preset === 'strict') {
    return fault('The strict preset needs the sandbox, and it is off.', 'Remove sandbox.runtime from the policy.');
  }
  const failure = await selfTest(policy.sandbox);
  if (runtime === 'off') {
    return failure
      ? off(`The sandbox is off, and would not work. ${failure}`)
      : off('The sandbox is off.', TURN_ON_SANDBOX);
  }
  return failure
    ? fault(failure, 'No agent starts until that is put right, or sandbox.runtime is "off".')
    : ok('The sandbox let a write into its folder, and kept one out.');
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
