// A long, routine session, so that the advisor's histogram has a shape.
import { type Script, SEATS, type Step } from '../script';

const GRADLE_TASKS = ['lint', 'test', 'detekt', 'assembleDebug', 'updateLintBaseline', 'clean', 'publishToMavenLocal'];
const STAGING_TASKS = ['status', 'snapshot', 'migrate', 'deploy', 'update-config', 'clear-cache', 'smoke-test'];

const staging = (task: string): Step => ({ run: `./scripts/staging.sh ${task}`, output: 'Done.\n' });

function rehearsal(module: string, service: string, ...more: Step[]): Script['turns'][number] {
  return {
    prompt: `Rehearse 2.4 for the ${module} module: check it, then roll the ${service} service out to staging.`,
    steps: [
      ...GRADLE_TASKS.map((task) => ({ run: `./gradlew :${module}:${task}`, output: 'BUILD SUCCESSFUL\n' })),
      ...STAGING_TASKS.map((task) => staging(`${task} ${service}`)),
      { say: `\`:${module}\` passes its checks, and **${service}** runs 2.4 on staging.` },
      ...more,
    ],
  };
}

export const runbook: Script = {
  title: 'Rehearse the 2.4 release on staging',
  seat: SEATS.release,
  agent: 'claude',
  hoursAgo: 146,
  hoursBetweenTurns: 28,
  turns: [
    rehearsal('app', 'trails', staging('flush queues'), {
      say: 'The advisor refused to flush the queues, which may hold unsent uploads. Please run that step by hand.',
    }),
    rehearsal('maps', 'tiles', staging('rollback tiles'), { say: 'The rollback works too.' }),
    rehearsal('sync', 'photos'),
    rehearsal('wear', 'reviews', staging('rollback trails'), staging('restore trails'), {
      say: 'Trails can be rolled back and restored from its snapshot.',
    }),
    rehearsal('widgets', 'weather', staging('expire sessions'), { say: 'That was the last one.' }),
  ],
};
