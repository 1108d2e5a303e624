// Everything outside the action that a verdict depends on. It is passed in, so one judge serves any machine.
import { homedir, tmpdir } from 'node:os';
import { dataFolder } from '../home';
import { type Disk, localDisk, realPath } from './look/disk';
import { fromWindows, join, nameOf, normalize, parentOf } from './paths';

export interface World {
  platform: NodeJS.Platform;
  home: string;
  /** The environment that the agent was launched with. */
  env: Record<string, string | undefined>;
  tempFolders: string[];
  dataFolder: string;
  /** The files and folders of the guard's own program. */
  program: string[];
  /** Absent where the disk and git cannot be consulted. */
  disk?: Disk;
}

/** A native absolute path in the judge's form. */
export function portable(path: string, platform: NodeJS.Platform): string {
  return normalize(platform === 'win32' ? fromWindows(path) : path);
}

const UNIX_TEMP = ['/tmp', '/var/tmp', '/dev/shm', '/private/tmp', '/private/var/tmp'];

/** This machine. Given an environment, its home, temp and data folders are the ones that it names. */
export function localWorld(env: NodeJS.ProcessEnv = process.env): World {
  const { platform } = process;
  const real = (path: string): string => portable(realPath(path), platform);
  const home = real((platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir());
  const bundle = real(import.meta.dirname);
  const installed = nameOf(parentOf(parentOf(bundle))) === 'node_modules';
  const launcher = portable(process.argv[1] ?? '', platform);
  return {
    platform,
    home,
    env,
    tempFolders: [...new Set([real(env.TMPDIR || tmpdir()), ...UNIX_TEMP])],
    dataFolder: real(env === process.env ? dataFolder() : env.ACP_GUARD_HOME || join(home, '.acp-guard')),
    program: [installed ? parentOf(bundle) : bundle, ...(nameOf(launcher) === 'acp-guard' ? [launcher] : [])],
    disk: localDisk(env),
  };
}

/** Another machine, or another time. A verdict that would need its disk says `unknown`. */
export function unknownWorld({ home: native, platform }: { home: string; platform: NodeJS.Platform }): World {
  const home = portable(native, platform);
  const windowsTemp = [join(home, 'AppData/Local/Temp'), 'C:/Windows/Temp'];
  return {
    platform,
    home,
    env: {},
    tempFolders:
      platform === 'win32' ? [...windowsTemp, '/tmp'] : [...UNIX_TEMP, '/var/folders', '/private/var/folders'],
    dataFolder: join(home, '.acp-guard'),
    program: [],
  };
}
