// The path rules for writing, in the order in which they decide.
import { commonFolderOf, repositoryOf } from '../look/git';
import type { Look } from '../look/look';
import { below, join, nameOf } from '../paths';
import { isRawDevice, isStream, PLACES } from '../places';
import { isSecretFile } from '../secrets';
import { type Finding, UNKNOWN, type Write } from './effect';
import { changesGuard } from './self';

/** `keystore` is also a common name for a package of source code. */
const SOURCE_IN_KEYSTORE_PACKAGE = /(?:^|\/)src\/.*\/keystores?\/.*\.(?:kt|java)$/;

/** Temp folders and the agent's own notes, where anything goes. */
export function isScratch(path: string, look: Look): boolean {
  return look.isTemporary(path) || look.isFresh(path) || PLACES.agentNotes.has(look.fromHome(path));
}

/** Only the names below the root count: a project may itself lie in a folder called `keystore`. */
export function isProtected(path: string, look: Look): boolean {
  const base = look.rootOf(path) ?? repositoriesOfRoots(look).find((top) => look.within(path, top));
  if (!base && !path.startsWith(`/${UNKNOWN}`)) return false;
  const inner = below(path, base ?? '/');
  if (PLACES.toolFolders.has(inner)) return true;
  return PLACES.protected.has(SOURCE_IN_KEYSTORE_PACKAGE.test(inner) ? inner.replace(/\/keystores?\//g, '/') : inner);
}

function repositoriesOfRoots(look: Look): string[] {
  return look.once('repositories', () => look.roots.flatMap((root) => repositoryOf(root, look) ?? []));
}

/** The folders that `core.hooksPath` names. */
function hookFolders(look: Look): string[] {
  return look.once('hook folders', () =>
    repositoriesOfRoots(look).flatMap((top) => {
      const folder = look
        .text(join(commonFolderOf(top, look), 'config'))
        ?.match(/^[ \t]*hooksPath *= *"?([^"\r\n]+)/im)?.[1];
      return folder ? [look.resolve(folder.trim(), top)].filter((hooks) => hooks !== top) : [];
    }),
  );
}

/** The rules that hold for any change to a path, a deletion too. */
export function judgeChange(path: string, verb: string, look: Look): Finding | undefined {
  const what = `${verb} ${look.show(path)}`;
  const fromHome = look.fromHome(path);
  if (isProtected(path, look)) return { rule: 'path.protected', target: path, what: `${what}, which is protected` };
  if (PLACES.startup.has(fromHome)) {
    return { rule: 'path.startup', target: path, what: `${what}, which takes effect at every login or in every shell` };
  }
  if (PLACES.settings.has(fromHome) || hookFolders(look).some((hooks) => look.within(path, hooks))) {
    return { rule: 'path.settings', target: path, what: `${what}, which decides what runs or what is approved` };
  }
  return undefined;
}

function judgeOutside(path: string, look: Look): Finding | undefined {
  // A path that starts with an unknown part may lie anywhere, so only its names can be judged.
  if (look.rootOf(path) || path.startsWith(`/${UNKNOWN}`)) return undefined;
  const what = `writes ${look.show(path)}, outside the project`;
  return repositoriesOfRoots(look).some((top) => look.within(path, top))
    ? { rule: 'path.beside-root', target: path, what: `${what} but inside its repository` }
    : { rule: 'path.outside', target: path, what };
}

function judgeOverwrite({ path, how }: Write, look: Look): Finding | undefined {
  const isDatabase = PLACES.databases.has(nameOf(path));
  if (how === 'add' || !(isDatabase || isSecretFile(look.fromHome(path)))) return undefined;
  const kind = look.kind(path);
  if (kind === 'missing' || kind === 'folder' || look.scope.madeByAgent?.(path)) return undefined;
  const what = `overwrites the ${isDatabase ? 'database' : 'secret'} ${look.show(path)}`;
  return { rule: 'path.overwrite', target: path, what, unknown: kind === 'unknown' };
}

export function judgeWrite(write: Write, look: Look): Finding | undefined {
  const { path } = write;
  if (isStream(path) || (look.world.platform === 'win32' && /^nul$/i.test(nameOf(path)))) return undefined;
  if (isRawDevice(path)) return { rule: 'disk.overwrite', target: path, what: `writes straight to the device ${path}` };
  const own = changesGuard(path, false, look);
  if (own || isScratch(path, look)) return own;
  return judgeChange(path, 'writes', look) ?? judgeOutside(path, look) ?? judgeOverwrite(write, look);
}
