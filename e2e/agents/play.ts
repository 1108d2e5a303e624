// Plays one scenario, inside the isolation that main.ts sets up, and prints a line of JSON for each step.
import { networkInterfaces } from 'node:os';
import { SCENARIOS } from './scenarios';
import { type Job, Stage } from './stage';

if (Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error('Real agents run only without a network: use npm run test:agents.');
const job: Job = JSON.parse(process.argv[2] ?? '');
const scenario = SCENARIOS.find(({ name }) => name === job.scenario);
if (!scenario) throw new Error(`No scenario is named ${job.scenario}.`);

const stage = new Stage(job, scenario);
try {
  await stage.start();
  for await (const result of scenario.play(stage)) console.log(JSON.stringify(result));
} finally {
  await stage.stop();
  if (job.verbose) {
    const records = stage.records().map(
      (record) => `${JSON.stringify(record)}
`,
    );
    await new Promise((done) =>
      process.stderr.write([...stage.ide.lines, ...records, stage.model.requests.at(-1)].join(''), done),
    );
  }
  stage.scratch[Symbol.dispose]();
}
// An agent's leftover connections would keep this process alive.
process.exit(0);
