// The gate at the point of execution: judge, record, run.
import { existsSync } from 'node:fs';
import { quote } from './acp/command-line';
import { withoutOwnSecrets } from './environment';
import { guardAlone } from './guard/alone';
import { dataFolder, privateFolder } from './home';
import { loadPolicy } from './policy/file';
import { handOver } from './relay/child';

/** Gives the command's exit status. */
export async function exec(words: string[], context: 'user' | 'root'): Promise<number> {
  const [first = ''] = words;
  const isLine = words.length === 1 && quote(first) !== first && !existsSync(first) && process.platform !== 'win32';
  const folder = privateFolder(dataFolder());
  await guardAlone({
    folder,
    policy: loadPolicy(folder),
    context,
    info: { source: 'exec', agent: 'exec', title: 'acp-guard exec' },
    gate: 'exec',
    action: { kind: 'command', command: isLine ? first : words.map(quote).join(' '), cwd: process.cwd() },
  });
  return handOver({ argv: isLine ? ['/bin/sh', '-c', first] : words, env: withoutOwnSecrets(process.env) });
}
