// What git knows. A repository's config can name programs, so every look overrides the settings that would run one.
import { join, parentOf, upwardsFrom } from '../paths';
import { CannotLook, type Look } from './look';

/** A file or a whole folder that differs from the last commit. */
export interface Change {
  path: string;
  state: 'edited' | 'staged' | 'untracked' | 'ignored';
}

const INERT: [string, string][] = [
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
  ['log.showSignature', 'false'],
];

/** The top of the working tree that holds the path. */
export function repositoryOf(path: string, look: Look): string | undefined {
  for (const folder of upwardsFrom(path)) {
    if (!['missing', 'unknown'].includes(look.kind(join(folder, '.git')))) return folder;
  }
  return undefined;
}

/** The folder that all of a repository's worktrees share. */
export function commonFolderOf(top: string, look: Look): string {
  const pointer = look.text(join(top, '.git'))?.match(/^gitdir: (.+)/)?.[1];
  if (!pointer) return join(top, '.git');
  const own = look.resolve(pointer.trim(), top);
  return look.resolve(look.text(join(own, 'commondir'))?.trim() ?? '.', own);
}

/** Every working tree of the repository, read from its files. */
export function worktreesOf(top: string, look: Look): string[] {
  const common = commonFolderOf(top, look);
  const records = join(common, 'worktrees');
  const linked = (look.kind(records) === 'folder' ? look.list(records) : []).flatMap(({ name }) => {
    const pointer = look.text(`${records}/${name}/gitdir`)?.trim();
    return pointer ? [look.resolve(pointer, join(records, name))] : [];
  });
  return [common, ...linked]
    .filter((path) => path.endsWith('/.git') && look.kind(path) !== 'missing')
    .map(parentOf)
    .filter((tree) => commonFolderOf(tree, look) === common);
}

/** Undefined when git answers with a failure, as for a name that it does not know. */
export function askGit(folder: string, args: string[], look: Look, more: [string, string][] = []): string | undefined {
  return look.once(`git ${folder} ${args.join('\0')}`, () => {
    const output = look.disk.git(folder, args, [...INERT, ...more], look.timeLeft());
    if (output === undefined) look.timeLeft();
    return output;
  });
}

/** The same, for a question that must have an answer. */
export function requireGit(folder: string, args: string[], look: Look, more: [string, string][] = []): string {
  const output = askGit(folder, args, look, more);
  if (output === undefined) throw new CannotLook(`git ${args[0]} failed`);
  return output;
}

/** Comparing a file with the index runs its clean filter, so each configured filter is switched off by name. */
function withoutFilters(folder: string, look: Look): [string, string][] {
  const keys = requireGit(folder, ['config', '--list', '--name-only', '-z'], look).split('\0');
  return keys.filter((key) => key.startsWith('filter.')).map((key) => [key, key.endsWith('.required') ? 'false' : '']);
}

/** What the working tree holds beyond its last commit, within the pathspecs if there are any. */
export function changesIn(folder: string, look: Look, pathspecs: string[] = []): Change[] {
  return look.once(`changes ${folder} ${pathspecs.join('\0')}`, () => {
    const top = repositoryOf(folder, look) ?? folder;
    // Submodules have configs of their own, so git must not enter them.
    const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all', '-unormal'];
    const output = requireGit(
      folder,
      [...status, '--ignored=matching', '--', ...pathspecs],
      look,
      withoutFilters(folder, look),
    );
    return output.split('\0').flatMap((line): Change[] => {
      const [index, tree] = line;
      const path = join(top, line.slice(3).replace(/\/$/, ''));
      if (index === '?' || index === '!') return [{ path, state: index === '?' ? 'untracked' : 'ignored' }];
      if (!line || tree === 'D' || (index === 'D' && tree === ' ')) return [];
      return [{ path, state: tree === ' ' ? 'staged' : 'edited' }];
    });
  });
}

export function submodulesOf(top: string, look: Look): string[] {
  const paths = [...(look.text(join(top, '.gitmodules')) ?? '').matchAll(/^[ \t]*path *= *(.*\S)/gm)];
  return paths
    .map(([, path = '']) => look.resolve(path, top))
    .filter((path) => path !== top && look.within(path, top) && repositoryOf(path, look) === path);
}
