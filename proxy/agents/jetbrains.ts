// The tools of a JetBrains IDE's own MCP server, by what they do to the project.
import { type Fields, textOf, textsOf } from '../acp/message';
import type { Action } from '../policy/action';
import { escapeRegExp } from '../policy/text';
import { firstText, pathOf, read, rewrite, run, search, write, writes } from './actions';
import type { Tool, ToolContext } from './agent';
import { edit } from './edits';
import { patch } from './patch';

/** The IDE hands it over as `idea`. Users who configure it themselves name it after their product. */
const IDE_SERVER = /idea|jetbrains|intellij|studio|storm|pycharm|goland|rider|clion|rubymine|rustrover/i;

const fileOf = (input: Readonly<Fields>): string | undefined => firstText(input, 'pathInProject', 'file_path', 'path');
const literal = (text: unknown): string | undefined => (typeof text === 'string' ? escapeRegExp(text) : undefined);
const isOff = (flag: unknown): boolean => flag === false || flag === 'false';

const readFile: Tool = (input, context) => read(fileOf(input), context);
const changeFile: Tool = (input, context) => rewrite(fileOf(input), context, () => undefined);
const searchFor =
  (patternOf: (input: Readonly<Fields>) => unknown): Tool =>
  (input, context) =>
    search(
      {
        pattern: patternOf(input),
        path: input.directoryToSearch,
        glob: input.fileMask,
        ignoreCase: isOff(input.caseSensitive),
      },
      context,
    );

const TOOLS = new Map<string, Tool>(
  Object.entries({
    execute_terminal_command: (input, context) => run(input.command, undefined, context),
    create_new_file: (input, context) => write(fileOf(input), input.text ?? '', context),
    replace_text_in_file: (input, context) =>
      edit(fileOf(input), [{ from: input.oldText, to: input.newText, all: !isOff(input.replaceAll) }], context),
    apply_patch: (input, context) => patch(textsOf([input.input, input.patch].flat()).join('\n'), context),
    reformat_file: changeFile,
    rename_refactoring: changeFile,
    read_file: readFile,
    get_file_text_by_path: readFile,
    search_in_files_by_text: searchFor((input) => literal(input.searchText)),
    search_in_files_by_regex: searchFor((input) => input.regexPattern),
    search_text: searchFor((input) => literal(input.q)),
    search_regex: searchFor((input) => input.q),
  } satisfies Record<string, Tool>),
);

export function actionOfMcpTool(server: string, name: string, input: Readonly<Fields>, context: ToolContext): Action {
  if (!IDE_SERVER.test(server)) return { kind: 'tool', server, name, input };
  let call = { name, input };
  while (call.name === 'execute_tool' && textOf(call.input.command)?.trim()) call = unwrap(call.input);

  const cwd = pathOf(call.input.projectPath, context) ?? context.cwd;
  const action = effectOf(call.name, call.input, { ...context, cwd });
  if (!action) return { kind: 'tool', server, ...call };
  return {
    ...action,
    ...(action.kind === 'command' && cwd !== context.cwd && { cwd }),
    via: { server, name: call.name },
  };
}

function effectOf(name: string, input: Readonly<Fields>, context: ToolContext): Action | undefined {
  const tool = TOOLS.get(name);
  if (!Array.isArray(input.pathInProject)) return tool?.(input, context);
  // Gemini's titles can leave several candidates for the path.
  const actions = input.pathInProject.map((pathInProject) => tool?.({ pathInProject }, context));
  return writes(actions.flatMap((action) => (action?.kind === 'write' ? action.changes : []))) ?? actions.at(-1);
}

/** `execute_tool` takes `<tool> --name value …`, and the last of two equal names wins. */
function unwrap({ command, projectPath }: Readonly<Fields>): { name: string; input: Fields } {
  const [name = '', ...words] = wordsOf(String(command));
  const input = new Map<string, unknown>(projectPath === undefined ? [] : [['projectPath', projectPath]]);
  for (let at = 0; at < words.length; at++) {
    const [, key, value] = /^--([^=]+)(?:=(.*))?$/s.exec(words[at] as string) ?? [];
    if (key) input.set(key, value ?? words[++at]);
  }
  return { name, input: Object.fromEntries(input) };
}

function wordsOf(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let at = 0; at < line.length; at++) {
    const char = line[at] as string;
    if (char === '\\' && line[at + 1] === '"' && quote !== "'") word = (word ?? '') + line[++at];
    else if (char === quote) quote = undefined;
    else if (!quote && (char === '"' || char === "'")) [quote, word] = [char, word ?? ''];
    else if (quote || char.trim()) word = (word ?? '') + char;
    else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}
