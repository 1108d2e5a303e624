// The judge's places, expanded to the paths that exist now. The sandbox would leave an empty file in the project
// for any path that does not.
import { type Dirent, existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { KnownAgent } from '../agents/agent';
import { KNOWN_AGENTS } from '../agents/recognise';
import { askGit, commonFolderOf, repositoryOf } from '../policy/look/git';
import { Look } from '../policy/look/look';
import { expandHome, isWithin } from '../policy/paths';
import { type InSandbox, LAUNCH_FOLDER_PREFIX, PLACES } from '../policy/places';
import { isSecretFile } from '../policy/secrets';
import type { World } from '../policy/world';
import type { SandboxSettings } from './settings';

export interface Site {
  roots: string[];
  dataFolder: string;
  /** The guard's own program. */
  programFolder: string;
  temp: string[];
  agent: KnownAgent | undefined;
  settings: SandboxSettings;
  world: World;
}

export interface FileRules {
  writable: string[];
  readOnly: string[];
  hidden: string[];
}

const ROOT_DEPTH = 12;
const STATE_DEPTH = 2;
/** Builds fail without these, and cannot make them in a read-only home. */
const MADE_IF_MISSING = ['.cache', '.npm', '.gradle'];
/** Their tools keep locks and state at the top, beside settings that later builds run. */
const TOOL_HOMES = ['.gradle', '.android'];
const TOOL_SETTINGS = ['.gradle/init.d', '.gradle/init.gradle', '.gradle/init.gradle.kts', '.gradle/gradle.properties'];

const placesThatAre = (kind: InSandbox) => Object.values(PLACES).filter(({ sandbox }) => sandbox === kind);

export function fileRules({ roots, dataFolder, programFolder, temp, agent, settings, world }: Site): FileRules {
  const { home } = world;
  const look = new Look({ world, roots, cwd: roots[0] ?? home });
  const fromHome = (path: string): string => resolve(home, expandHome(path, home));
  const inHome = (patterns: string[]): string[] =>
    patterns.filter((pattern) => /^[~/]/.test(pattern)).flatMap((pattern) => expand(fromHome(pattern)));
  const patternsOf = (kind: InSandbox): string[] => placesThatAre(kind).flatMap(({ patterns }) => patterns);

  const state = (agent?.stateFolders ?? []).map(fromHome);
  for (const folder of [...MADE_IF_MISSING.map(fromHome), ...state]) if (!folder.endsWith('.json')) makeFolder(folder);

  const repositories = roots.flatMap((root) => repositoryOf(root, look) ?? []);
  const gitFolders = repositories.map((top) => commonFolderOf(top, look));
  const hookFolders = repositories.flatMap((top) => {
    const path = askGit(top, ['config', '--local', '--path', 'core.hooksPath'], look)?.trim();
    return path ? resolve(top, path) : [];
  });
  for (const folder of gitFolders) makeFolder(join(folder, 'hooks'));

  const readOnlyPlaces = placesThatAre('read-only');
  const isReadOnly = (path: string): boolean => readOnlyPlaces.some((place) => place.has(path));
  const isReadOnlyInHome = (path: string): boolean => isReadOnly(`~${path.slice(home.length)}`);
  // No place in a project is more than two names long, and a whole path takes far longer to match.
  const isReadOnlyInProject = (path: string): boolean =>
    isReadOnly(path.slice(path.lastIndexOf('/', path.lastIndexOf('/') - 1)));
  const writable = [
    ...[...roots, ...gitFolders, ...temp, ...state, ...[...TOOL_HOMES, ...settings.writable].map(fromHome)],
    ...inHome(PLACES.homeCaches.patterns),
  ];
  const readOnly = [
    ...roots.flatMap((root) => findIn(root, ROOT_DEPTH, (path) => isReadOnlyInProject(path.slice(root.length)))),
    ...state.flatMap((folder) => findIn(folder, STATE_DEPTH, isReadOnlyInHome)),
    ...state.filter(isReadOnlyInHome),
    ...gitFolders.flatMap(whatGitRuns),
    // A linked worktree's `.git` is a file that says where the hooks are.
    ...repositories.map((top) => join(top, '.git')).filter((path) => look.kind(path) === 'file'),
    ...temp.flatMap((folder) => expand(join(folder, `${LAUNCH_FOLDER_PREFIX}*`))),
    ...[...hookFolders, ...inHome(patternsOf('read-only')), ...TOOL_SETTINGS.map(fromHome), programFolder],
  ];

  const signIns = KNOWN_AGENTS.filter((other) => other !== agent).flatMap(({ stateFolders }) =>
    stateFolders.map(fromHome),
  );
  const isTracked = (path: string): boolean =>
    repositories.some((top) => isWithin(path, top) && askGit(top, ['ls-files', '--', path], look));
  const secrets = [
    // An IDE's entry for the agent holds the keys that the agent is not to see.
    ...inHome([...patternsOf('hidden'), ...PLACES.ideEntries.patterns]),
    ...[home, ...signIns].flatMap((folder) => findIn(folder, 1, isSecretFile)),
  ].filter((path) => !isTracked(path) && !settings.readable.some((open) => isWithin(path, fromHome(open))));

  return { writable: existing(writable), readOnly: existing(readOnly), hidden: existing([...secrets, dataFolder]) };
}

/** Hooks and configuration, of submodules and linked worktrees too. */
function whatGitRuns(gitFolder: string): string[] {
  const inner = [...expand(join(gitFolder, 'modules/*')), ...expand(join(gitFolder, 'worktrees/*'))];
  const own = ['hooks', 'config', 'config.worktree', 'commondir'].map((name) => join(gitFolder, name));
  return [...own, ...inner.flatMap(whatGitRuns)];
}

/** The topmost paths that fit. Caches and build output are passed over: tools delete them whole. */
function findIn(folder: string, depth: number, fits: (path: string) => boolean): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.name === '.git' && entry.isDirectory() && depth > 1) return whatGitRuns(path);
    if (fits(path)) return path;
    if (!entry.isDirectory() || depth === 1) return [];
    return PLACES.caches.has(entry.name) || PLACES.output.has(entry.name) ? [] : findIn(path, depth - 1, fits);
  });
}

/** Follows a `*` at the end of a name. */
function expand(pattern: string): string[] {
  const star = pattern.indexOf('*');
  if (star === -1) return [pattern];
  const [start, rest] = [pattern.slice(0, star), pattern.slice(star + 1)];
  const folder = dirname(`${start}.`);
  return entriesOf(folder)
    .map(({ name }) => join(folder, name))
    .filter((path) => path.startsWith(start))
    .map((path) => path + rest);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // What cannot be made here cannot be made in the sandbox either.
  }
}

function existing(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}
