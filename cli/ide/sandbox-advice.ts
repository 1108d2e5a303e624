import { enrolment } from '../../proxy/audit/destination';
import { dataFolder } from '../../proxy/home';
import { loadPolicy } from '../../proxy/policy/file';
import { runtimeOf } from '../../proxy/sandbox/settings';

export const TURN_ON_SANDBOX =
  'It works on this machine, and holds what no rule can see. To turn it on, set sandbox.runtime to "os" on the Policy page.';

/** A recommendation, if the sandbox is off, would work here, and is this user's to turn on. */
export async function sandboxAdvice(): Promise<string | undefined> {
  const folder = dataFolder();
  const policy = loadPolicy(folder);
  if (runtimeOf(policy) !== 'off' || enrolment(folder)) return undefined;
  const { selfTest } = await import('../../proxy/sandbox/self-test');
  return (await selfTest(policy.sandbox)) ? undefined : `The sandbox is off. ${TURN_ON_SANDBOX}`;
}
