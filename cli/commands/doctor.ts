import { Command, InvalidArgumentError } from 'commander';
import { type DoctorOptions, doctor } from '../ide/doctor/doctor';

const MOST_SECONDS = 3600;

function seconds(text: string): number {
  const value = Number(text);
  if (value > 0 && value <= MOST_SECONDS) return value;
  throw new InvalidArgumentError(`Give a number of seconds, up to ${MOST_SECONDS}.`);
}

export const command = new Command('doctor')
  .summary('prove that each agent is guarded and recorded')
  .description('Starts each agent as the IDE would, and proves that it is guarded and recorded.')
  .option('--json', 'print the findings as JSON')
  .option('--timeout <seconds>', 'how long an agent may take to answer', seconds, 45)
  .addHelpText('after', '\nThe exit code is 1 if there is a fault.\n\nExample:\n  acp-guard doctor --json')
  .action(async (options: DoctorOptions) => {
    process.exitCode = await doctor(options);
  });
