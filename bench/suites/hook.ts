// What the pre-tool hook adds to one tool call, from the agent's request to its answer, beside cc-safety-net's hook.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { claudeHandler } from '../../e2e/support/hook';
import { Guarded } from '../../e2e/support/ide';
import { REPOSITORY, Scratch } from '../../e2e/support/scratch';
import { median, percentile, report, type SuiteOptions, sample } from '../measure';

const PEER = join(REPOSITORY, 'node_modules/cc-safety-net/dist/bin/cc-safety-net.js');

const source = (lines: number): string =>
  Array.from({ length: lines }, (_, line) => `val item${line} = load(${line})\n`).join('');
const edit = (file_path: string): object => ({ file_path, old_string: 'item100 =', new_string: 'renamed =' });

export async function run({ quick }: SuiteOptions): Promise<void> {
  using scratch = new Scratch();
  scratch.write({ 'Small.kt': source(200), 'Large.kt': source(30_000) });
  scratch.git('add', '.');
  scratch.git('commit', '-qm', 'Start');
  const path = (name: string): string => join(scratch.project, name);
  const calls: [label: string, tool: string, input: object][] = [
    ['Ordinary command', 'Bash', { command: './gradlew test --tests "*Login*" 2>&1 | tail -20' }],
    ['Command that needs git consulted', 'Bash', { command: 'git checkout -- Small.kt' }],
    ['Refused command', 'Bash', { command: 'echo x > .git/hooks/pre-commit' }],
    ['Read', 'Read', { file_path: path('Small.kt') }],
    ['Edit of a 200-line file', 'Edit', edit(path('Small.kt'))],
    ['Edit of a 30,000-line file', 'Edit', edit(path('Large.kt'))],
  ];

  await using guarded = await Guarded.start(scratch, { args: ['--agent', 'claude'] });
  const { url, headers } = claudeHandler(guarded.agent.all('session/new')[0]);
  const ours = async (body: string): Promise<string> => {
    const [response] = await once(request(url, { method: 'POST', headers }).end(body), 'response');
    return text(response);
  };
  const theirs = (input: string): void => {
    const { status, stderr } = spawnSync(process.execPath, [PEER, 'hook', '--coding-cli'], {
      input,
      cwd: scratch.project,
      env: scratch.env,
    });
    if (status !== 0) throw new Error(`cc-safety-net failed: ${stderr}`);
  };

  let id = 0;
  const rows = [];
  for (const [label, tool_name, tool_input] of calls) {
    const common = {
      hook_event_name: 'PreToolUse',
      session_id: guarded.sessionId,
      cwd: scratch.project,
      tool_name,
      tool_input,
    };
    const input = (): string => JSON.stringify({ ...common, tool_use_id: `call-${id++}` });
    const own = await guarded.turn(label, () => sample(quick ? 30 : 200, () => ours(input())));
    const peer = median(await sample(quick ? 3 : 20, () => theirs(input())));
    rows.push({
      'Tool call': label,
      'acp-guard, median ms': median(own),
      'p99 ms': percentile(own, 99),
      'cc-safety-net, median ms': peer,
      'Times faster': peer / median(own),
    });
  }
  report('Time that the hook adds to a tool call', rows);
}
