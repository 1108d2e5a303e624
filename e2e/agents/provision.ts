// Finds or installs what the suite runs: the pinned agents, and a Node that is new enough for them.
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { KNOWN_AGENTS } from '../../proxy/agents/recognise';
import { readSettings } from '../../proxy/agents/settings';
import { UserError } from '../../proxy/errors';
import { REPOSITORY } from '../support/scratch';
import { type Kind, SUBJECTS } from './subjects';

const NODE_MAJOR = Math.max(...KNOWN_AGENTS.map((agent) => agent.minNode ?? 0));

function install(folder: string, packages: string[], nodeFolder?: string): void {
  console.error(`Installing ${packages.join(', ')} in ${folder}…`);
  const PATH = [nodeFolder ?? [], process.env.PATH].flat().join(delimiter);
  // OpenCode's install script would run it, outside the isolation.
  execFileSync(
    'npm',
    ['install', '--ignore-scripts', '--prefix', folder, '--save-exact', '--no-audit', '--no-fund', ...packages],
    {
      stdio: ['ignore', 2, 2],
      env: { ...process.env, PATH },
    },
  );
}

/** The folder that holds `node`. */
export function provideNode(): string {
  if (process.env.ACP_GUARD_TEST_NODE) return resolve(process.env.ACP_GUARD_TEST_NODE);
  if (Number.parseInt(process.versions.node, 10) >= NODE_MAJOR) return resolve(process.execPath, '..');
  const folder = join(REPOSITORY, '.cache/node');
  const name = `node-linux-${process.arch}`;
  const bin = join(folder, 'node_modules', name, 'bin');
  if (!existsSync(bin)) install(folder, [`${name}@${NODE_MAJOR}`]);
  return bin;
}

/** The folder whose `node_modules` holds these agents. */
export function provideAgents(kinds: Kind[], nodeFolder: string): string {
  const given = process.env.ACP_GUARD_TEST_AGENTS;
  const folder = resolve(given || join(REPOSITORY, '.cache/agents'));
  const missing = KNOWN_AGENTS.filter((agent) => kinds.includes(agent.kind as Kind)).flatMap((agent) => {
    const { version } = SUBJECTS[agent.kind as Kind];
    const installed = readSettings(join(folder, 'node_modules', agent.package, 'package.json')).version;
    return installed === version ? [] : `${agent.package}@${version}`;
  });
  if (missing.length > 0) {
    if (given) throw new UserError(`ACP_GUARD_TEST_AGENTS (${folder}) lacks ${missing.join(', ')}.`);
    install(folder, missing, nodeFolder);
  }
  return realpathSync(folder);
}
