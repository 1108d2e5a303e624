// What would be gone for good: the changes that git holds no copy of and that no build makes again.
import { type Change, changesIn, repositoryOf, submodulesOf } from '../look/git';
import type { Look } from '../look/look';
import { below, nameOf, parentOf } from '../paths';
import { PLACES } from '../places';
import { isSecretFile } from '../secrets';
import { list } from '../text';

export function isRemade(names: string): boolean {
  return PLACES.caches.has(names) || PLACES.output.has(names);
}

function isIrreplaceable(path: string): boolean {
  return isSecretFile(path) || PLACES.databases.has(nameOf(path));
}

/** The files that would be missed, at or below `path`, which lies in a change that git does not track. */
export function missedFiles(change: Change, path: string, look: Look): Change[] {
  if (change.state === 'edited' || change.state === 'staged') return [change];
  // Among sources, a new folder called `cache` or `build` is a package.
  const isSource = change.state === 'untracked' && /(?:^|\/)src\//.test(below(path, look.rootOf(path) ?? '/'));
  const remade = (names: string): boolean =>
    isSource && !nameOf(names).includes('.') ? PLACES.caches.has(names) : isRemade(names);
  const names = (file: string): string => below(file, parentOf(change.path));
  const isMissed = (file: string): boolean => {
    if (remade(parentOf(names(file)))) return false;
    if (isIrreplaceable(file)) return true;
    if (remade(nameOf(file))) return false;
    return change.state === 'untracked' || PLACES.handMade.has(names(file)) || PLACES.protected.has(names(file));
  };
  const kind = look.kind(path);
  if (kind === 'folder' && remade(names(path))) return [];
  const found = kind === 'folder' ? [...look.walk(path, ({ name }) => !remade(name))] : [{ path, kind }];
  return found
    .filter((each) => each.kind === 'file' && isMissed(each.path))
    .map((file) => ({ path: file.path, state: change.state }));
}

/** What deleting the path would lose. */
export function lossAt(path: string, root: string, look: Look): Change[] {
  const top = repositoryOf(path, look);
  if (!top) {
    const [first = ''] = below(path, root).split('/');
    return missedFiles({ path: `${root}/${first}`, state: 'untracked' }, path, look);
  }
  const trees = [top, ...submodulesOf(top, look).filter((submodule) => look.within(submodule, path))];
  return trees
    .flatMap((tree) => changesIn(tree, look))
    .flatMap((change) => {
      if (look.within(change.path, path)) return missedFiles(change, change.path, look);
      return look.within(path, change.path) ? missedFiles(change, path, look) : [];
    });
}

/** `edits to src/App.kt and 2 untracked files (a.kt and b.kt)` */
export function describeLoss(loss: Change[], look: Look): string {
  const named = (...states: Change['state'][]): string[] =>
    loss.filter(({ state }) => states.includes(state)).map(({ path }) => look.show(path));
  const files = (state: Change['state']): string | undefined => {
    const paths = named(state);
    return paths.length > 1
      ? `${paths.length} ${state} files (${list(paths, 5)})`
      : paths[0] && `the ${state} file ${paths[0]}`;
  };
  const edits = named('edited', 'staged');
  return list(
    [edits[0] && `edits to ${list(edits)}`, files('untracked'), files('ignored')].flatMap((part) => part || []),
  );
}
