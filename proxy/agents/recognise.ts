// Tells the agent from its launch command. What an agent says of itself counts for nothing.
import { UserError } from '../errors';
import type { KnownAgent } from './agent';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { opencode } from './opencode';

export const KNOWN_AGENTS: readonly KnownAgent[] = [claude, codex, gemini, opencode];

/** Programs that start the next word that is neither an option nor one of their own subcommands. */
const LAUNCHERS = new Set(['node', 'nodejs', 'npx', 'npm', 'pnpm', 'pnpx', 'yarn', 'bun', 'bunx', 'env', 'cmd']);
const SUBCOMMANDS = new Set(['exec', 'x', 'dlx', 'run', '/c', '/d', '/s']);
const OPTIONS_WITH_VALUE = new Set([
  '-p',
  '--package',
  '-r',
  '--require',
  '--import',
  '--prefix',
  '--registry',
  '--cache',
  '--loglevel',
  '-u',
]);

/** `declaredKind` is the user's `--agent`, for a command that hides the agent. `other` turns recognition off. */
export function recognise(argv: readonly string[], declaredKind?: string): KnownAgent | undefined {
  if (declaredKind !== undefined) {
    const kinds = [...KNOWN_AGENTS.map((agent) => agent.kind), 'other'];
    const index = kinds.indexOf(declaredKind.toLowerCase());
    if (index === -1)
      throw new UserError(`Unknown agent "${declaredKind}". --agent takes one of: ${kinds.join(', ')}.`, 2);
    return KNOWN_AGENTS[index];
  }
  const target = `/${targetOf(argv).replaceAll('\\', '/').toLowerCase()}`;
  const inPackage = target
    .split('/node_modules/')
    .at(-1)
    ?.replace(/^\//, '')
    .replace(/(?<=.)@[^/]*/, '');
  const program = programOf(target);
  return KNOWN_AGENTS.find(
    (agent) =>
      [agent.package, ...agent.formerPackages].some((name) => `${inPackage}/`.startsWith(`${name}/`)) ||
      // Native releases carry their platform: codex-acp-x86_64-apple-darwin.
      agent.programs.some(
        (name) => program.replace(/-(?:x86_64|x64|aarch64|arm64|linux|darwin|windows).*/, '') === name,
      ),
  );
}

/** The name by which policies and records know the agent: its kind, or else the program or package that is run. */
export function agentName(argv: readonly string[], declaredKind?: string): string {
  return recognise(argv, declaredKind)?.kind ?? programOf(targetOf(argv));
}

function targetOf(argv: readonly string[]): string {
  for (let at = 0; at < argv.length; at++) {
    const word = argv[at] as string;
    const skipped =
      LAUNCHERS.has(programOf(word)) || (at > 0 && (/^-|^\w+=/.test(word) || SUBCOMMANDS.has(word.toLowerCase())));
    if (!skipped) return word;
    if (OPTIONS_WITH_VALUE.has(word)) at++;
  }
  return argv[0] ?? '';
}

function programOf(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.toLowerCase().replace(/(?<=.)@.*|(?:-cli(?=\.js$))?\.(?:exe|cmd|bat|ps1|[cm]?js)$/, '');
}
