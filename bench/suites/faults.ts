import { runFaults } from '../../e2e/support/faults';
import { report, type SuiteOptions } from '../measure';

export async function run({ quick }: SuiteOptions): Promise<void> {
  const seed = Number(process.env.SEED ?? 20270102);
  const result = await runFaults({ kills: quick ? 10 : 100, seed });
  report('Random SIGKILLs of proxy and server, and cut connections', [{ seed: String(seed), ...result }]);
  if (result.lost + result.repeated > 0) process.exitCode = 1;
}
