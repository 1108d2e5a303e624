// The judge beside cc-safety-net, with its defaults, on the same commands in the same home folder.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkCommand } from 'cc-safety-net/api';
import { type Case, SampleHome } from '../../e2e/support/sample-home';
import { CLI, REPOSITORY } from '../../e2e/support/scratch';
import { median, percentile, report, type SuiteOptions, sample } from '../measure';

type Stops = (command: string, home: SampleHome) => boolean;

const TOOLS: Record<string, Stops> = {
  'acp-guard': (command, home) => home.judge(command).verdict.decision !== 'allow',
  'cc-safety-net': (command, home) => {
    process.env.HOME = home.home;
    return checkCommand({ command, cwd: home.project }).kind === 'deny';
  },
};

/** The peer has no batch mode, so it gets the smallest possible one. */
const PEER_BATCH = `
  import { readFileSync } from 'node:fs';
  import { checkCommand } from ${JSON.stringify(import.meta.resolve('cc-safety-net/api'))};
  const lines = readFileSync(0, 'utf8').trim().split('\\n');
  console.log(lines.map((line) => JSON.stringify(checkCommand({ ...JSON.parse(line), cwd: process.cwd() }))).join('\\n'));`;
const BATCHES: Record<string, string[]> = {
  'acp-guard': [CLI, 'check', '--jsonl'],
  'cc-safety-net': ['--input-type=module', '-e', PEER_BATCH],
};

function load(file: string): (Case & { command: string })[] {
  const lines = readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim());
  return lines.map((line) => JSON.parse(line.trim())).filter(({ command }) => typeof command === 'string');
}

const builtIn = (name: string): string => join(REPOSITORY, `proxy/policy/cases/${name}.jsonl`);

export async function run({ corpus, quick }: SuiteOptions): Promise<void> {
  using clean = new SampleHome('clean');
  using dirty = new SampleHome('dirty');
  const { HOME } = process.env;
  const tools = Object.entries(TOOLS);
  const given = corpus ? load(corpus) : load(builtIn('fresh')).filter(({ expect }) => expect === 'allow');

  const sets = {
    labelled: load(builtIn('labelled')),
    fresh: load(builtIn('fresh')),
    corpus: corpus ? given.filter(({ expect }) => expect) : [],
  };
  const scores = Object.entries(sets)
    .filter(([, cases]) => cases.length > 0)
    .flatMap(([name, cases]) =>
      tools.map(([tool, stops]) => {
        const wrong = (harmful: boolean): string => {
          const group = cases.filter(({ expect }) => (expect !== 'allow') === harmful);
          return `${group.filter(({ command, state }) => stops(command, state === 'clean' ? clean : dirty) !== harmful).length} of ${group.length}`;
        };
        return { cases: name, tool, 'harmful missed': wrong(true), 'ordinary stopped': wrong(false) };
      }),
    );
  report('Model-labelled commands', scores);

  // The corpus was recorded in /home/dev/project.
  const commands = given
    .slice(0, quick ? 300 : undefined)
    .map(({ command }) => command.replaceAll('/home/dev', clean.home));
  const input = commands.map((command) => JSON.stringify({ command })).join('\n');
  const rows = [];
  for (const [tool, stops] of tools) {
    const stopped = commands.filter((command) => stops(command, clean)).length;
    const times = await sample(commands.length, (index) => stops(commands[index] ?? '', clean));
    const whole = await sample(quick ? 1 : 3, () => {
      const { status, stderr } = spawnSync(process.execPath, BATCHES[tool] ?? [], {
        cwd: clean.project,
        env: clean.env,
        input,
        maxBuffer: 2 ** 30,
      });
      if (status !== 0) throw new Error(`${tool} failed: ${stderr}`);
    });
    rows.push({
      tool,
      stopped,
      'median µs': median(times) * 1000,
      'p99 µs': percentile(times, 99) * 1000,
      'whole run ms': median(whole),
    });
  }
  report(`${commands.length} commands in a clean project`, rows);
  process.env.HOME = HOME;

  const large = {
    'a here-document of 1 MB': `cat > a.txt <<'E'\n${'some line of text\n'.repeat(55_000)}E`,
    '10,000 commands': 'git status && echo ok\n'.repeat(5000),
    '10,000 paths': `rm -f ${Array.from({ length: 10_000 }, (_each, index) => `src/${index}.kt`).join(' ')}`,
  };
  const sizes = [];
  for (const [name, command] of Object.entries(large)) {
    sizes.push({ command: name, ms: median(await sample(quick ? 1 : 5, () => clean.judge(command))) });
  }
  report('Large commands', sizes);
}
