// The runtime `wrapper`: the user's own command line around the agent's.
import { dirname } from 'node:path';
import { writeLaunchFile } from '../agents/launch-folder';
import { UserError } from '../errors';
import type { Extension } from '../extension';
import type { Enclosure } from './enclose';

export function inWrapper({ launch: { argv, env }, policy, hookPort }: Enclosure, [project = '']: string[]): Extension {
  const { wrapper, credentials } = policy.sandbox;
  if (!wrapper) throw new UserError('sandbox.runtime is "wrapper", so sandbox.wrapper must give its command line.');
  if (Object.keys(credentials).length > 0) {
    throw new UserError('sandbox.credentials needs the runtime "os": a wrapper would get the real keys.');
  }
  const values: Record<string, string> = {
    project,
    launchFolder: dirname(writeLaunchFile('wrapper', '')),
    hookPort: String(hookPort ?? ''),
  };
  const fill = (word: string): string =>
    word.replace(/\{(project|launchFolder|hookPort)\}/g, (_, name) => values[name] ?? '');
  return {
    launch: { argv: wrapper.flatMap((word) => (word === '{command}' ? argv : fill(word))), env },
    attach(): void {},
  };
}
