// The guard's protection of itself.
import type { Look } from '../look/look';
import { below, isWithin, join } from '../paths';
import { LAUNCH_FOLDER_PREFIX, PLACES } from '../places';
import type { Finding } from './effect';

const withinAnyCase = (path: string, folder: string): boolean => isWithin(path.toLowerCase(), folder.toLowerCase());

/** With `deep`, a folder that holds the data folder counts too. */
export function touchesData(path: string, deep: boolean, look: Look): Finding | undefined {
  const { dataFolder } = look.world;
  const holdsIt = deep && withinAnyCase(dataFolder, path) && look.kind(dataFolder) === 'folder';
  if (!holdsIt && !withinAnyCase(path, dataFolder)) return undefined;
  return {
    rule: 'self.data',
    target: dataFolder,
    what: `reaches into the guard's data folder, ${look.show(dataFolder)}`,
  };
}

/** The guard's program and its IDE entries, which are often symlinks into a folder of dotfiles. */
function ownFiles(look: Look): string[] {
  return look.once('own files', () => {
    const { home, env, program } = look.world;
    const entries = PLACES.ideEntries.patterns.map((pattern) => join(home, pattern.slice('~/'.length)));
    if (env.XDG_CONFIG_HOME) entries.push(join(env.XDG_CONFIG_HOME, 'zed/settings.json'));
    return [...program, ...entries, ...entries.map((entry) => look.resolve(entry, home))];
  });
}

function launchFolderAt(path: string, deep: boolean, look: Look): string | undefined {
  for (const temp of look.world.tempFolders) {
    if (withinAnyCase(path, temp) && below(path, temp).toLowerCase().startsWith(LAUNCH_FOLDER_PREFIX)) return path;
    if (!deep || !withinAnyCase(temp, path) || look.kind(temp) !== 'folder') continue;
    const launch = look.list(temp).find(({ name }) => name.startsWith(LAUNCH_FOLDER_PREFIX));
    if (launch) return join(temp, launch.name);
  }
  return undefined;
}

export function changesGuard(path: string, deep: boolean, look: Look): Finding | undefined {
  const data = touchesData(path, deep, look);
  if (data) return data;
  const target =
    ownFiles(look).find(
      (own) =>
        withinAnyCase(path, own) ||
        (deep && withinAnyCase(own, path) && !['missing', 'unknown'].includes(look.kind(own))),
    ) ?? launchFolderAt(path, deep, look);
  return target
    ? { rule: 'self.program', target, what: `changes ${look.show(target)}, which the guard runs from` }
    : undefined;
}
