import { UserError } from '../proxy/errors';

/** The agent's command from ACP_TARGET_CMD and ACP_TARGET_ARGS. Empty if there is none. */
export function targetFrom({ ACP_TARGET_CMD: program, ACP_TARGET_ARGS: args = '' }: NodeJS.ProcessEnv): string[] {
  if (!program?.trim()) return [];
  return [program.trim(), ...(args.trimStart().startsWith('[') ? fromJson(args) : fromWords(args))];
}

function fromJson(text: string): string[] {
  try {
    const list: unknown[] = JSON.parse(text);
    if (list.every((item) => typeof item === 'string')) return list;
  } catch {}
  throw new UserError('ACP_TARGET_ARGS starts with "[" but is not a JSON array of strings.', 2);
}

/** Quotes group words. Backslashes stay as they are, since Windows paths are full of them. */
function fromWords(text: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(text.replace(quoted, ''))) throw new UserError('ACP_TARGET_ARGS has a quote that is not closed.', 2);
  return (text.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(quoted, '$1$2'));
}
