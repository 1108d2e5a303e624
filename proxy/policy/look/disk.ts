// The only code in the judge that touches the machine. It reads, and runs nothing but git.
import { spawnSync } from 'node:child_process';
import {
  type Dirent,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../../errors';

export type Kind = 'file' | 'folder' | 'link' | 'special' | 'missing';

export interface Disk {
  /** Does not follow a final symlink. */
  kind(path: string): Kind;
  linkTarget(path: string): string;
  list(folder: string): { name: string; kind: Kind }[];
  /** Undefined for anything but a readable file of moderate size. */
  text(path: string): string | undefined;
  /** What git prints, or undefined if it fails or takes too long. `settings` override the repository's. */
  git(folder: string, args: string[], settings: [string, string][], timeoutMs: number): string | undefined;
}

const MAX_TEXT_BYTES = 4 * 2 ** 20;
const MAX_GIT_BYTES = 64 * 2 ** 20;

function kindOf(entry: Stats | Dirent | undefined): Kind {
  if (!entry) return 'missing';
  return entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'link' : 'special';
}

/** Resolves the symlinks in as much of the path as exists. */
export function realPath(path: string): string {
  const full = resolve(path);
  const parent = dirname(full);
  return attempt(() => realpathSync.native(full)) ?? (parent === full ? full : join(realPath(parent), basename(full)));
}

/** A failed look is no error: what this user may not see, the agent may not see either. */
export function localDisk(env: NodeJS.ProcessEnv): Disk {
  return {
    kind: (path) => kindOf(attempt(() => lstatSync(path, { throwIfNoEntry: false }))),
    linkTarget: (path) => attempt(() => readlinkSync(path)) ?? path,
    list: (folder) =>
      (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []).map((entry) => ({
        name: entry.name,
        kind: kindOf(entry),
      })),
    text: (path) =>
      attempt(() => {
        const stats = statSync(path, { throwIfNoEntry: false });
        return stats?.isFile() && stats.size <= MAX_TEXT_BYTES
          ? new TextDecoder().decode(readFileSync(path))
          : undefined;
      }),
    git(folder, args, settings, timeout) {
      const inherited = Object.entries(env).filter(
        ([name]) => !/^GIT_(?!CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM)$)/.test(name),
      );
      const overrides = settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]);
      const result = attempt(() =>
        spawnSync('git', ['--no-pager', '--no-optional-locks', '-C', folder, ...args], {
          env: {
            ...Object.fromEntries([...inherited, ...overrides]),
            GIT_CONFIG_COUNT: String(settings.length),
            // A partial clone would otherwise fetch, with whatever transport its config names.
            GIT_ALLOW_PROTOCOL: 'none',
            GIT_NO_LAZY_FETCH: '1',
            LC_ALL: 'C',
          },
          stdio: ['ignore', 'pipe', 'ignore'],
          encoding: 'utf8',
          maxBuffer: MAX_GIT_BYTES,
          timeout,
          killSignal: 'SIGKILL',
          windowsHide: true,
        }),
      );
      return result?.status === 0 ? result.stdout : undefined;
    },
  };
}
