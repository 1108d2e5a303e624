// What Gemini would have done about a call without the guard's policy: run it, ask the user, or refuse.
// Where that is in doubt the answer is `ask`, since the guard must never approve in the user's place.
import { existsSync, realpathSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve } from 'node:path';
import type { Action, Decision } from '../policy/action';
import type { ToolUse } from './agent';
import type { RuledCall } from './gemini-rules';

export interface Setup {
  mode: string;
  cwd: string;
  ownRule(call: RuledCall): Decision | undefined;
}

const READERS = new Set(['read_file', 'read_many_files', 'grep_search']);
const EDITORS = new Set(['write_file', 'replace']);
/** Gemini asks before it changes one of these, in every mode. */
const BUILD_FILE =
  /^(?:(?:BUILD|WORKSPACE)|\.(?:bazel|blaze)rc|(?:GNUm|[Mm])akefile|CMakeLists\.txt|package(?:-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb|setup\.(?:py|cfg)|pyproject\.toml|go\.(?:mod|sum)|Cargo\.(?:toml|lock)|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|(?:Docker|Container)file(?:\..*)?|.*\.(?:bzl|bazel|bzlmod|mk|cmake))$/;

export function withoutGuard({ name: tool, server }: ToolUse, action: Action | undefined, setup: Setup): Decision {
  const { mode, ownRule } = setup;
  if (!server && action?.kind === 'command') return commandWithoutGuard(action.command, action.cwd, setup);
  const path = action?.kind === 'write' ? action.changes[0]?.path : action?.kind === 'read' ? action.path : undefined;
  const args: RuledCall['args'] = action?.kind === 'fetch' ? { url: action.url } : path ? { file_path: path } : {};
  const own = ownRule({ tool, server, mode, args });
  if (own === 'deny' || own === 'ask') return own;
  if (path && action?.kind === 'write' && BUILD_FILE.test(basename(path))) return 'ask';
  if (own) return own;
  if (server) return mode === 'yolo' ? 'allow' : 'ask';
  const automatic = EDITORS.has(tool) || tool === 'web_fetch';
  return READERS.has(tool) || (automatic && (mode === 'yolo' || mode === 'autoEdit')) ? 'allow' : 'ask';
}

const WORD = /(?:[\w@%+=:,./^~-]|'[^']*'|"[^"$`\\]*")+/g;
const SEPARATOR = /&&|\|\||[;|]/;

/** A plain command has nothing but words and separators: no expansion, redirection or substitution. */
function split(command: string): { plain: boolean; parts: string[] } {
  const masked = command.replace(WORD, (word) => 'w'.repeat(word.length));
  return {
    plain: masked.split(SEPARATOR).every((part) => /^[w ]+$/.test(part)),
    parts: [...masked.matchAll(/[^;&|\n()`]+/g)]
      .map(({ 0: part, index }) => command.slice(index, index + part.length).trim())
      .filter(Boolean),
  };
}

/** What Gemini's "Allow for this session" stands for: a command's programs, all edits, or one tool. */
export function grantsOf({ name, server }: ToolUse, action: Action): string[] {
  if (server) return [`${server}/${name}`];
  if (action.kind === 'write')
    return action.changes.map(({ path }) => (BUILD_FILE.test(basename(path)) ? path : 'edits'));
  if (action.kind !== 'command') return [name];
  const { plain, parts } = split(action.command);
  return (plain ? parts.map((part) => part.split(' ', 1)[0]) : [action.command]).map((program) => `run ${program}`);
}

function commandWithoutGuard(command: string, folder: string | undefined, { mode, cwd, ownRule }: Setup): Decision {
  const ruleFor = (text: string): Decision | undefined =>
    ownRule({ tool: 'run_shell_command', mode, args: { command: text.trim() } });
  const { plain, parts } = split(command);
  const own = [command, ...parts].map(ruleFor);
  if (own.includes('deny') && (plain || own[0] === 'deny')) return 'deny';
  // A wrapper such as `sh -c '…'` must not hide a command from the user's rules.
  const wrapped = /\b(?:\w*sh|eval|sudo|env|xargs)\b/.test(command)
    ? command.split(/[;&|\n()`'"]|\b(?:sudo|env|xargs) /).filter((part) => part.trim())
    : [];
  if ([...own, ...wrapped.map(ruleFor)].some((decision) => decision === 'ask' || decision === 'deny')) return 'ask';
  if (mode === 'yolo') return 'allow';

  const here = folder ?? cwd;
  if (!plain || !isInside(here, cwd)) return 'ask';
  if (own.every((decision) => decision === 'allow')) return 'allow';
  const words = (command.match(WORD) ?? []).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  return parts.length === 1 && isKnownSafe(words, (path) => !/^~|[$`]/.test(path) && isInside(resolve(here, path), cwd))
    ? 'allow'
    : 'ask';
}

const HARMLESS = new Set(['echo', 'expr', 'false', 'id', 'pwd', 'seq', 'tr', 'true', 'uname', 'which', 'whoami']);
const READING = new Set('base64 cat cut find grep head ls nl numfmt paste rev stat tac tail uniq wc'.split(' '));
const UNSAFE_OPTIONS: Record<string, RegExp> = {
  base64: /^-o|^--output/,
  find: /^-(?:exec|ok|delete|fls|fprint)/,
  git: /^--(?:output|ext-diff|textconv|exec|paginate)/,
  grep: /^-f./,
};
const BRANCH_LISTING = /^(?:--(?:list|show-current|all|remotes|verbose|format=.*)|-[lar]|-vv?)$/;

/** The commands that Gemini runs unasked in its default mode. */
function isKnownSafe([program = '', ...args]: string[], staysInside: (path: string) => boolean): boolean {
  if (HARMLESS.has(program)) return true;
  if (Object.hasOwn(UNSAFE_OPTIONS, program) && args.some((arg) => UNSAFE_OPTIONS[program]?.test(arg))) return false;
  if (program === 'git') {
    const [verb = '', ...rest] = args;
    return verb === 'branch'
      ? rest.every((arg) => BRANCH_LISTING.test(arg))
      : ['status', 'log', 'diff', 'show'].includes(verb);
  }
  const printsLines =
    program === 'sed' && args.length <= 3 && args[0] === '-n' && /^\d+(?:,\d+)?p$/.test(args[1] ?? '');
  return (READING.has(program) || printsLines) && args.every((arg) => staysInside(arg.replace(/^-[^=]*=/, '')));
}

function isInside(path: string, folder: string): boolean {
  const real = (file: string): string => (existsSync(file) ? realpathSync(file) : file);
  const way = existsSync(path) ? relative(real(folder), real(path)) : relative(folder, path);
  return way.split(/[\\/]/)[0] !== '..' && !isAbsolute(way);
}
