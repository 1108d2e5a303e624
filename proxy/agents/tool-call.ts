// From a tool call, as a hook or ACP shows it, to the action that the judge is asked about.
import { commandLine } from '../acp/command-line';
import { type Fields, fieldsOf, listOf, textOf, textsOf } from '../acp/message';
import type { Action, FileChange } from '../policy/action';
import { fetchUrl, firstText, pathOf, read, run, search, write, writes } from './actions';
import type { KnownAgent, ToolCall, ToolContext, ToolUse } from './agent';
import { changesIn } from './diffs';
import { edit } from './edits';
import { actionOfMcpTool } from './jetbrains';
import { patch } from './patch';
import { KNOWN_AGENTS } from './recognise';

export type { ToolCall, ToolContext };

/** Undefined for a tool without effects, such as a to-do list. */
export function actionOfUse(
  agent: KnownAgent,
  { name, server, input }: ToolUse,
  context: ToolContext,
): Action | undefined {
  if (server !== undefined) return actionOfMcpTool(server, name, input, context);
  return Object.hasOwn(agent.tools, name) ? agent.tools[name]?.(input, context) : undefined;
}

/** Undefined while the call does not say what it does, and for a tool without effects. */
export function actionOf(call: ToolCall, context: ToolContext): Action | undefined {
  const known = KNOWN_AGENTS.find((agent) => agent.kind === context.agent);
  for (const agent of known ? [known] : KNOWN_AGENTS) {
    const use = agent.useOf(call);
    const action = use && actionOfUse(agent, use, context);
    if (action) return completed(action, call, context);
    // Its title is a placeholder until the arguments have come.
    if (use && call.kind === 'execute' && known && Object.hasOwn(known.tools, use.name)) return undefined;
  }
  return actionByKind(call, context);
}

/** For some clients Claude leaves a write's text out of the arguments, and only the diff has it. */
function completed(action: Action, call: ToolCall, context: ToolContext): Action {
  if (action.kind !== 'write' || action.changes.every((change) => change.after !== undefined)) return action;
  const diffs = new Map(changesIn(call.content, context).map((diff) => [diff.path, diff]));
  const changes = action.changes.map(
    (change) => (change.op === 'write' && change.after === undefined && diffs.get(change.path)) || change,
  );
  return { ...action, changes };
}

const PATH_KEYS = ['file_path', 'filePath', 'filepath', 'path', 'absolute_path', 'file', 'filename'];

/** Reads a call by the protocol's own fields, and by the argument names that agents commonly use. */
function actionByKind(call: ToolCall, context: ToolContext): Action | undefined {
  const input = fieldsOf(call.rawInput);
  const named = [firstText(input, ...PATH_KEYS), ...listOf(call.locations).map((location) => fieldsOf(location).path)];
  const paths = [...new Set(named.flatMap((path) => pathOf(path, context) ?? []))];
  const command = (fallback?: string): Action | undefined =>
    run(commandIn(input) ?? fallback, firstText(input, 'cwd', 'workdir', 'dir_path', 'directory'), context);

  if (call.kind === 'execute') return command(textOf(call.title)?.replace(/^`(.*)`$/s, '$1'));
  const diffs = changesIn(call.content, context);
  if (diffs.length > 0 || call.kind === 'edit') return fileChanges(diffs, paths, input, context);
  switch (call.kind) {
    case 'delete':
      return writes(paths.map((path) => ({ op: 'delete', path, before: context.readFile(path) })));
    case 'move': {
      const path = pathOf(firstText(input, 'source', 'from', 'oldPath', 'old_path'), context) ?? paths[0];
      const to = pathOf(firstText(input, 'destination', 'to', 'newPath', 'new_path'), context) ?? paths[1];
      return path === undefined
        ? undefined
        : writes([to === undefined ? { op: 'write', path } : { op: 'move', path, to }]);
    }
    case 'read':
      return read(paths[0], context) ?? command();
    case 'search':
      // A search by file name shows no content.
      if (/glob|find|list/i.test(`${textOf(call.name) ?? textOf(call.title)?.split(' ', 1)}`)) return undefined;
      return (
        command() ??
        search({ pattern: input.pattern ?? input.regex, path: paths[0], glob: input.glob ?? input.include }, context)
      );
    case 'fetch':
      return fetchUrl(firstText(input, 'url', 'uri'));
    default:
      return command();
  }
}

function fileChanges(
  diffs: FileChange[],
  paths: string[],
  input: Readonly<Fields>,
  context: ToolContext,
): Action | undefined {
  if (diffs.length === 0) {
    const patched = patch(firstText(input, 'patchText', 'patch', 'input', 'command'), context);
    if (patched) return patched;
    if (paths.length === 1) {
      const from = firstText(input, 'old_string', 'oldString', 'old_str', 'oldText');
      const to = firstText(input, 'new_string', 'newString', 'new_str', 'newText');
      if (from !== undefined)
        return edit(paths[0], [{ from, to, all: input.replace_all ?? input.replaceAll }], context);
      return write(paths[0], firstText(input, 'content', 'text', 'file_text'), context);
    }
  }
  // A file may be named without a diff: the source of a move, or one that is too large.
  const shown = new Set(diffs.flatMap((change) => [change.path, change.to]));
  return writes([
    ...diffs,
    ...paths.filter((path) => !shown.has(path)).map((path): FileChange => ({ op: 'write', path })),
  ]);
}

function commandIn(input: Readonly<Fields>): string | undefined {
  const [program, ...args] = textsOf([input.command ?? input.cmd].flat());
  return program && commandLine(program, [...args, ...textsOf(input.args)]);
}
