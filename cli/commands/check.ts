import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Command } from 'commander';
import { messageOf, UserError } from '../../proxy/errors';
import { dataFolder } from '../../proxy/home';
import type { Action, Judgement } from '../../proxy/policy/action';
import { loadPolicy } from '../../proxy/policy/file';
import { judge, type Scope } from '../../proxy/policy/judge';
import { rootsOf } from '../../proxy/policy/roots';
import { localWorld } from '../../proxy/policy/world';
import { paint, printable } from '../output';

const COLOURS = { allow: 'green', ask: 'yellow', deny: 'red' } as const;

function actionOf(line: string): Action {
  const { command, write, read } = JSON.parse(line) ?? {};
  if (typeof command === 'string') return { kind: 'command', command };
  if (typeof write === 'string') return { kind: 'write', changes: [{ op: 'write', path: write }] };
  if (typeof read === 'string') return { kind: 'read', path: read };
  throw new Error('it needs a string under "command", "write" or "read"');
}

/** A bad line is answered too, so that each answer stays beside its question. */
async function checkLines(scope: Scope): Promise<void> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    // The answers to lines that arrived together leave together.
    if (!process.stdout.writableCorked) {
      process.stdout.cork();
      setImmediate(() => process.stdout.uncork());
    }
    if (!line.trim()) continue;
    try {
      const { decision, rule, reason } = judge(actionOf(line.trim()), scope).verdict;
      process.stdout.write(`${JSON.stringify({ decision, rule, reason })}\n`);
    } catch (error) {
      const reason = `Line ${number} cannot be judged: ${messageOf(error)}.`;
      process.stdout.write(`${JSON.stringify({ decision: 'deny', rule: 'bad-input', reason })}\n`);
      console.error(`acp-guard: ${printable(reason)}`);
      process.exitCode = 2;
    }
  }
}

function explain({ verdict, commands, effects, readOnly }: Judgement): string {
  const { decision, rule, reason, locked, unenforced } = verdict;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', paint('dim', title), ...lines.map((line) => `  ${printable(line)}`)] : [];
  const notes = [
    locked && 'locked',
    readOnly && 'read-only',
    unenforced && `${unenforced}, but the preset only observes`,
  ].filter(Boolean);
  return [
    `${paint(COLOURS[decision], decision)}  ${rule}${notes.length > 0 ? paint('dim', ` (${notes.join(', ')})`) : ''}`,
    printable(reason),
    ...section('Commands', commands),
    ...section(
      'Effects',
      effects.map(({ verb, target }) => `${verb} ${target}`),
    ),
  ].join('\n');
}

/** One word is a command line. Several are a program and its arguments, which the user's shell has already split. */
function commandLine(words: string[]): string {
  const quote = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return words.length === 1 ? words.join() : words.map(quote).join(' ');
}

export const command = new Command('check')
  .summary('judge a command without running it')
  .description('Judges a command by the rules and explains the verdict. It runs and records nothing.')
  .argument('[command...]', 'the command line, in quotes')
  .option('--cwd <dir>', 'the project folder to judge it in', '.')
  .option('--root', "judge in the root context, for administrators' work")
  .option('--jsonl', 'read lines of {"command"}, {"write"} or {"read"} and print a verdict for each')
  .passThroughOptions()
  .addHelpText(
    'after',
    `
Exits 0 if the command would pass, and 1 if it would be asked about or denied. With --jsonl it exits 0.

Examples:
  acp-guard check 'git reset --hard'
  echo '{"write": ".git/config"}' | acp-guard check --jsonl`,
  )
  .action(async (words: string[], options: { cwd: string; root?: boolean; jsonl?: boolean }) => {
    if (Boolean(options.jsonl) === words.length > 0) throw new UserError('Give either a command or --jsonl.', 2);
    const cwd = resolve(options.cwd);
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new UserError(`There is no folder ${cwd}.`, 2);
    const world = localWorld();
    const context = options.root ? 'root' : 'user';
    const scope: Scope = { policy: loadPolicy(dataFolder()), cwd, roots: rootsOf([cwd], world), context, world };
    if (options.jsonl) return checkLines(scope);
    const judgement = judge({ kind: 'command', command: commandLine(words) }, scope);
    console.log(explain(judgement));
    if (judgement.verdict.decision !== 'allow') process.exitCode = 1;
  });
