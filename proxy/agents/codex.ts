import { fieldsOf, textOf } from '../acp/message';
import { pathOf, read, run } from './actions';
import type { KnownAgent } from './agent';
import { patch } from './patch';

/** Codex applies this form itself instead of running it. */
const PATCH_AS_COMMAND =
  /^(?:cd (?<folder>[\w./-]+) && )?apply_?patch <<\s*(['"]?)(\w+)\2\n(?<text>\*\*\* Begin Patch\n(?:(?!\n\3\n).)*)\n\3\s*$/s;

export const codex: KnownAgent = {
  kind: 'codex',
  label: 'Codex',
  registryId: 'codex-acp',
  package: '@agentclientprotocol/codex-acp',
  formerPackages: ['@zed-industries/codex-acp'],
  programs: ['codex-acp'],
  acpArgs: [],
  minNode: 22,
  modelHosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  stateFolders: ['.codex'],

  tools: {
    Bash(input, context) {
      const { folder, text } = PATCH_AS_COMMAND.exec(textOf(input.command) ?? '')?.groups ?? {};
      return (
        patch(text, { ...context, cwd: pathOf(folder, context) ?? context.cwd }) ??
        run(input.command, input.workdir, context)
      );
    },
    apply_patch: (input, context) => patch(input.command, context),
    view_image: (input, context) => read(input.path, context),
  },

  useOf(call) {
    const input = fieldsOf(call.rawInput);
    const [server, name] = [textOf(input.server), textOf(input.tool)];
    return server && name && 'arguments' in input ? { server, name, input: fieldsOf(input.arguments) } : undefined;
  },
};
