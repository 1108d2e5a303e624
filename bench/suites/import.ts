// `acp-guard import` on a small log and a large one, beside a program that only parses each frame.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SampleLog } from '../../e2e/support/sample-log';
import { CLI, Scratch } from '../../e2e/support/scratch';
import { report, type SuiteOptions } from '../measure';

const COMMANDS = [
  './gradlew :app:test',
  'git status --short',
  'rg -n TODO src | head',
  'rm -rf build',
  'cat README.md',
];
const WORDS = 'the build passes now that each module names its own version of the library'.split(' ');
const PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
const PARSE_ONLY = `
require('node:readline').createInterface({ input: require('node:fs').createReadStream(process.argv[1]) })
  .on('line', (line) => JSON.parse(line.slice(line.indexOf('{'))));`;

/** As in real logs, most lines are chunks of a few words. Gives the number of lines. */
function writeLog(file: string, megabytes: number): number {
  const log = new SampleLog();
  let lines = 0;
  do {
    const agent = log.agent(randomUUID()).start('/Users/android-dev/shop');
    for (let turn = 0; turn < (megabytes < 1 ? 1 : 10); turn++) {
      const end = agent.prompt(`Step ${turn}: make the tests pass`);
      for (const [index, command] of [...COMMANDS, ...(turn === 0 ? ['git push --force'] : [])].entries()) {
        for (let word = 0; word < 24; word++) agent.say(`${WORDS[(word + index) % WORDS.length]} ${turn} `);
        agent.run(`${command} # ${lines + turn}`, { output: `${WORDS.join(' ')}\n`.repeat(12) });
      }
      end();
    }
    lines += log.lines.length;
    appendFileSync(file, log.text);
    log.lines = [];
  } while (statSync(file).size < megabytes * 1e6);
  return lines;
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  const rows = (quick ? [0.03, 20] : [0.03, 20, 200]).flatMap((megabytes) => {
    using scratch = new Scratch();
    const file = join(scratch.project, 'acp-transport.log');
    const lines = writeLog(file, megabytes);
    const size = statSync(file).size / 1e6;
    const runs = { import: [CLI, 'import'], 'import again': [CLI, 'import'], 'parse only': ['-e', PARSE_ONLY] };
    return Object.entries(runs).map(([name, args]) => {
      const start = performance.now();
      const { status, stderr } = spawnSync(process.execPath, ['--import', PEAK, ...args, file], { env: scratch.env });
      const seconds = (performance.now() - start) / 1000;
      if (status !== 0) throw new Error(`${name} failed: ${stderr}`);
      const peak = Number(String(stderr).trim().split('\n').at(-1)) / 1024;
      return { 'Log, MB': size, Frames: lines, Run: name, Seconds: seconds, 'MB/s': size / seconds, 'Peak MiB': peak };
    });
  });
  report('Import, through the CLI', rows);
}
