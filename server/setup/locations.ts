// Where the IDEs keep their files on macOS, Windows and Linux.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join as joinHere, posix, win32 } from 'node:path';

export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: Record<string, string | undefined>;
}

export interface Ide {
  kind: 'jetbrains' | 'zed';
  name: string;
  /** The file that lists its agents. */
  file: string;
}

interface Locations {
  jetbrains: Ide;
  zed: Ide;
  /** Holds `JetBrains/<Product><version>` and `Google/AndroidStudio<version>` for each IDE that has been run. */
  settings: string;
  /** Lists the agents that were installed from the JetBrains registry. */
  registry: string;
  /** Holds the same folders as `settings`, with the logs at `logsInProduct` in each. */
  logs: string;
  logsInProduct: string;
}

export const thisMachine = (): Machine => ({ platform: process.platform, home: homedir(), env: process.env });

export function locationsOn({ platform, home, env }: Machine): Locations {
  const { join } = platform === 'win32' ? win32 : posix;
  const folder = (variable: string, usual: string): string => env[variable] || join(home, usual);
  const layout = (settings: string, data: string, logs: string, logsInProduct: string, zed: string): Locations => ({
    jetbrains: { kind: 'jetbrains', name: 'JetBrains IDEs', file: join(home, '.jetbrains', 'acp.json') },
    zed: { kind: 'zed', name: 'Zed', file: join(zed, 'settings.json') },
    settings,
    registry: join(data, 'JetBrains', 'acp-agents', 'installed.json'),
    logs,
    logsInProduct,
  });
  if (platform === 'win32') {
    const roaming = folder('APPDATA', 'AppData/Roaming');
    return layout(roaming, roaming, folder('LOCALAPPDATA', 'AppData/Local'), 'log', join(roaming, 'Zed'));
  }
  if (platform === 'darwin') {
    const support = join(home, 'Library/Application Support');
    return layout(support, support, join(home, 'Library/Logs'), '', join(home, '.config/zed'));
  }
  const config = folder('XDG_CONFIG_HOME', '.config');
  const data = folder('XDG_DATA_HOME', '.local/share');
  return layout(config, data, folder('XDG_CACHE_HOME', '.cache'), 'log', join(config, 'zed'));
}

/** The folders of JetBrains products and Android Studio under `parent`. */
export function productFolders(parent: string): string[] {
  return Object.entries({ JetBrains: '', Google: 'AndroidStudio' }).flatMap(([vendor, prefix]) => {
    const folder = joinHere(parent, vendor);
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return names.filter((name) => name.startsWith(prefix)).map((name) => joinHere(folder, name));
  });
}
