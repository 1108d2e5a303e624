import { Command } from 'commander';
import { exec } from '../../proxy/exec';

export const command = new Command('exec')
  .summary('judge and record a command, then run it')
  .description(
    'Judges a command, records the verdict, and runs it with the same stdio and exit code. A refusal exits 126. ' +
      'There is nobody to ask here, so "ask" refuses too. A whole command line in one argument runs in /bin/sh.',
  )
  .usage('[options] -- command...')
  .option('--root', "for administrators' work: stop only what wipes /, home or a project")
  .argument('<command...>', 'the program and its arguments')
  .passThroughOptions()
  .addHelpText('after', "\nExample:\n  acp-guard exec -- bash -c './gradlew clean assembleDebug'")
  .action(async (argv: string[], options: { root?: boolean }) => {
    process.exit(await exec(argv, options.root ? 'root' : 'user'));
  });
