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
  const { program, inPackage } = targetOf(argv);
  const name = withoutPlatform(inPackage ?? program);
  return KNOWN_AGENTS.find((agent) => [agent.package, ...agent.formerPackages, ...agent.programs].includes(name));
}

/** The name by which policies and records know the agent: its kind, or else the package or program that is run. */
export function agentName(argv: readonly string[], declaredKind?: string): string {
  const { program, inPackage } = targetOf(argv);
  return recognise(argv, declaredKind)?.kind ?? inPackage ?? program;
}

/** What is started once the launchers have done their part, and the npm package that it comes from if that shows. */
function targetOf(argv: readonly string[]): { program: string; inPackage?: string } {
  let fetched: string | undefined;
  for (let at = 0; at < argv.length; at++) {
    const word = (argv[at] as string).replaceAll('\\', '/').toLowerCase();
    const program = programOf(word);
    if (word === '-p' || word === '--package') fetched = argv[++at];
    else if (word.startsWith('--package=')) fetched = word.slice('--package='.length);
    else if (OPTIONS_WITH_VALUE.has(word)) at++;
    else if (!LAUNCHERS.has(program) && !/^-|^\w+=/.test(word) && !SUBCOMMANDS.has(word)) {
      const installed = /.*node_modules\/((?:@[^/]+\/)?[^./][^/]*)\//.exec(word)?.[1];
      const named = /^@|^[^/]+@/.test(word) ? word : undefined;
      // A version goes; an alias such as `name@npm:other` is another package, and stays.
      return { program, inPackage: (fetched ?? installed ?? named)?.replace(/(?<=.)@[^:/]*$/, '') };
    }
  }
  return { program: programOf(argv[0] ?? '') };
}

function programOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/(?:-cli(?=\.js$))?\.(?:exe|cmd|bat|ps1|[cm]?js)$/, '');
}

/** Native releases carry their platform: codex-acp-aarch64-apple-darwin, opencode-linux-x64. */
function withoutPlatform(name: string): string {
  return name.replace(/-(?:x86_64|x64|aarch64|arm64|linux|darwin|windows)(?:-[\w-]+)?$/, '');
}
