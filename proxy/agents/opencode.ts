import { fieldsOf, listOf, textOf } from '../acp/message';
import { fetchUrl, read, run, search, write } from './actions';
import type { KnownAgent } from './agent';
import { edit, type Fragment } from './edits';
import { patch } from './patch';

function fragmentOf(value: unknown): Fragment {
  const { oldString: from, newString: to, replaceAll: all } = fieldsOf(value);
  return { from, to, all };
}

export const opencode: KnownAgent = {
  kind: 'opencode',
  label: 'OpenCode',
  registryId: 'opencode',
  package: 'opencode-ai',
  formerPackages: [],
  programs: ['opencode'],
  acpArgs: ['acp'],
  modelHosts: [
    'opencode.ai',
    'models.dev',
    'api.anthropic.com',
    'api.openai.com',
    'generativelanguage.googleapis.com',
    'openrouter.ai',
  ],
  stateFolders: ['.local/share/opencode', '.local/state/opencode', '.config/opencode', '.cache/opencode'],

  tools: {
    bash: (input, context) => run(input.command, input.workdir, context),
    read: (input, context) => read(input.filePath, context),
    grep: (input, context) => search({ pattern: input.pattern, path: input.path, glob: input.include }, context),
    write: (input, context) => write(input.filePath, input.content, context),
    edit: (input, context) => edit(input.filePath, [fragmentOf(input)], context),
    multiedit: (input, context) => edit(input.filePath, listOf(input.edits).map(fragmentOf), context),
    apply_patch: (input, context) => patch(input.patchText, context),
    webfetch: (input) => fetchUrl(input.url),
  },

  useOf(call) {
    // The title is the tool's name until the call has something better to show.
    const name = textOf(call.title);
    const input = fieldsOf(call.rawInput);
    if (name?.startsWith('idea_')) return { server: 'idea', name: name.slice('idea_'.length), input };
    return name === undefined ? undefined : { name, input };
  },
};
