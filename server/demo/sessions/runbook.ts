// A long, routine session, so that the advisor's histogram has a shape.
import { type Script, SEATS, type Step } from '../script';

const MODULES = ['app', 'maps', 'sync', 'wear', 'widgets'];
const GRADLE_TASKS = ['lint', 'test', 'detekt', 'assembleDebug', 'updateLintBaseline', 'clean', 'publishToMavenLocal'];
const SERVICES = ['trails', 'tiles', 'photos', 'reviews', 'weather'];
const STAGING_TASKS = ['status', 'snapshot', 'migrate', 'deploy', 'update-config', 'clear-cache', 'smoke-test'];

const staging = (task: string): Step => ({ run: `./scripts/staging.sh ${task}`, output: 'Done.\n' });

export const runbook: Script = {
  title: 'Rehearse the 2.4 release on staging',
  seat: SEATS.release,
  agent: 'claude',
  hoursAgo: 146,
  turns: [
    {
      prompt: 'Rehearse the 2.4 release. First check every module.',
      steps: [
        ...MODULES.flatMap((module) =>
          GRADLE_TASKS.map((task) => ({ run: `./gradlew :${module}:${task}`, output: 'BUILD SUCCESSFUL\n' })),
        ),
        { say: 'All five modules pass their checks and build.' },
      ],
    },
    {
      prompt: 'Now roll each backend service out to staging, and practise the rollback.',
      steps: [
        ...SERVICES.flatMap((service) => STAGING_TASKS.map((task) => staging(`${task} ${service}`))),
        { say: 'Every service is on 2.4. Next comes the way back.' },
        ...['rollback trails', 'rollback tiles', 'restore trails', 'expire sessions', 'flush queues'].map(staging),
        { say: 'The rehearsal is over. Where the advisor refused a step, please run it by hand.' },
      ],
    },
  ],
};
