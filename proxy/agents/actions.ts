// Builds actions from a tool's arguments, which may hold anything.
import { type Fields, textOf } from '../acp/message';
import type { Action, FileChange } from '../policy/action';
import { expandHome } from '../policy/paths';
import type { ToolContext, ToolUse } from './agent';

/** Keeps `..` as it is: only the judge can tell where it leads past a symlink. */
export function absolute(path: string, { cwd, home }: Pick<ToolContext, 'cwd' | 'home'>): string {
  const expanded = home ? expandHome(path, home) : path;
  if (expanded !== path) return expanded;
  if (/^(?:[\\/]|[a-z]:[\\/])/i.test(path)) return path;
  const relative = path.replace(/^\.(?:[\\/]+|$)/, '');
  return relative ? `${cwd.replace(/[\\/]$/, '')}${cwd.includes('\\') ? '\\' : '/'}${relative}` : cwd;
}

export function pathOf(value: unknown, context: ToolContext): string | undefined {
  return typeof value === 'string' && value !== '' ? absolute(value, context) : undefined;
}

/** The first of these arguments that holds text. */
export function firstText(input: Readonly<Fields>, ...keys: string[]): string | undefined {
  return keys.map((key) => textOf(input[key])).find((text) => text !== undefined);
}

export function run(command: unknown, folder: unknown, context: ToolContext): Action | undefined {
  if (typeof command !== 'string' || command === '') return undefined;
  const cwd = pathOf(folder, context) ?? context.cwd;
  return cwd === context.cwd ? { kind: 'command', command } : { kind: 'command', command, cwd };
}

export function read(file: unknown, context: ToolContext): Action | undefined {
  const path = pathOf(file, context);
  return path === undefined ? undefined : { kind: 'read', path };
}

export function search(
  query: { pattern: unknown; path?: unknown; glob?: unknown; ignoreCase?: boolean },
  context: ToolContext,
): Action | undefined {
  const { pattern, glob, ignoreCase } = query;
  if (typeof pattern !== 'string') return undefined;
  return {
    kind: 'search',
    pattern,
    path: pathOf(query.path, context) ?? context.cwd,
    ...(typeof glob === 'string' && glob !== '' && { glob }),
    ...(ignoreCase && { ignoreCase }),
  };
}

export function fetchUrl(url: unknown): Action | undefined {
  return typeof url === 'string' && url !== '' ? { kind: 'fetch', url } : undefined;
}

export function writes(changes: FileChange[]): Action | undefined {
  return changes.length > 0 ? { kind: 'write', changes } : undefined;
}

/** A write whose result `change` works out from the present content, if it can. */
export function rewrite(
  file: unknown,
  context: ToolContext,
  change: (before: string | null | undefined) => string | undefined,
): Action | undefined {
  const path = pathOf(file, context);
  if (path === undefined) return undefined;
  const before = context.readFile(path);
  return writes([{ op: 'write', path, before, after: change(before) }]);
}

export function write(file: unknown, content: unknown, context: ToolContext): Action | undefined {
  return rewrite(file, context, () => textOf(content));
}

/** Claude and Codex call an MCP tool `mcp__<server>__<tool>`. */
export function useNamed(name: string, input: Readonly<Fields>): ToolUse {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/s.exec(name) ?? [];
  return server && tool ? { server, name: tool, input } : { name, input };
}
