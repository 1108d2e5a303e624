import { join } from 'node:path';
import { readIfPresent, writeAtomically } from '../home';
import { parsePolicy, TEAM_POLICY_FILE } from '../policy/file';

/** Keeps the team's policy where every proxy on this machine follows it. One that this version cannot read throws. */
export function keepTeamPolicy(folder: string, text: string): void {
  parsePolicy(text, "The team's policy");
  const file = join(folder, TEAM_POLICY_FILE);
  const content = text || '{}\n';
  if (readIfPresent(file) !== content) writeAtomically(file, content);
}
