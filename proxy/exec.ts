// The gate at the point of execution: judge, record, run.
import { existsSync } from 'node:fs';
import { quote } from './acp/command-line';
import { Session } from './acp/session';
import { eventLink } from './audit/destination';
import type { SessionInfo } from './audit/schema';
import { openTrail } from './audit/trail';
import { withoutOwnSecrets } from './environment';
import { UserError } from './errors';
import { Guard } from './guard/guard';
import { dataFolder, privateFolder } from './home';
import { newId, stableId, whoAndWhere } from './identity';
import { loadPolicy } from './policy/file';
import { printable } from './printable';
import { handOver } from './relay/child';

const REFUSED = 126;

/** Gives the command's exit status. */
export async function exec(words: string[], context: 'user' | 'root'): Promise<number> {
  const [first = ''] = words;
  const isLine = words.length === 1 && quote(first) !== first && !existsSync(first) && process.platform !== 'win32';
  const folder = privateFolder(dataFolder());
  const policy = loadPolicy(folder);
  const trail = openTrail({ folder, policy: () => policy });
  const warn = (_session: Session, text: string): void => console.error(`acp-guard: ${printable(text)}`);
  const guard = new Guard({ folder, policy: () => policy, trail, context, warn });

  const cwd = process.cwd();
  const coverage = {
    protocol: false,
    hook: 'none',
    advisor: Boolean(policy.advisor.provider),
    sandbox: 'off',
  } as const;
  const info: SessionInfo = { source: 'exec', ...whoAndWhere(), project: cwd, agent: 'exec', title: 'acp-guard exec' };
  // One session a day for each folder, rather than one for each command.
  const session = new Session(stableId(info, new Date().toDateString()), [cwd], info, newId);
  const roots = guard.rootsOf(session);
  trail.note({
    type: 'session-update',
    session: session.id,
    event: newId(),
    info: { ...info, roots, coverage, preset: policy.preset },
  });

  const command = isLine ? first : words.map(quote).join(' ');
  const ruling = await guard.decide({ session, gate: 'exec', action: { kind: 'command', command, cwd } });
  const sent = trail.close();
  try {
    if (!ruling.allowed) throw new UserError(`${printable(ruling.reason)}\n${eventLink(ruling.event)}`, REFUSED);
    return await handOver({ argv: isLine ? ['/bin/sh', '-c', first] : words, env: withoutOwnSecrets(process.env) });
  } finally {
    await sent;
  }
}
