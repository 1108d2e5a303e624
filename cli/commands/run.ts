import { Command } from 'commander';
import { UserError } from '../../proxy/errors';
import { run } from '../../proxy/run';
import { targetFrom } from '../target';

export const command = new Command('run')
  .summary('guard an agent; this is what the IDE starts')
  .description(
    'Starts an ACP agent and stands between it and the IDE. Without a command, it starts ACP_TARGET_CMD with ' +
      'ACP_TARGET_ARGS (words, or a JSON array). Exits as the agent does.',
  )
  .usage('[options] -- command...')
  .option('--agent <kind>', 'claude, codex, gemini or opencode, where the command does not show which')
  .option('--root', "for administrators' work: stop only what wipes /, home or a project")
  .argument('[command...]', 'the agent and its arguments')
  .passThroughOptions()
  .allowUnknownOption()
  .addHelpText('after', '\nExample:\n  acp-guard run -- gemini --acp')
  .action(async (words: string[], options: { agent?: string; root?: boolean }) => {
    // Terminal login appends its arguments to the configured command, which may not name the agent.
    const target = process.argv.includes('--') && words.length > 0 ? [] : targetFrom(process.env);
    const argv = [...target, ...words];
    if (argv.length === 0) throw new UserError('Name the agent after `--`, or in ACP_TARGET_CMD.', 2);
    if (argv[0]?.startsWith('-')) throw new UserError(`Unknown option ${argv[0]}. See acp-guard run --help.`, 2);
    process.exit(await run({ argv, ...options }));
  });
