// The path rules for deleting, in the order in which they decide.
import type { Look } from '../look/look';
import { below, nameOf, parentOf } from '../paths';
import { isRawDevice, isStream, PLACES } from '../places';
import { type Delete, type Finding, UNKNOWN } from './effect';
import { describeLoss, isRemade, lossAt } from './loss';
import { changesGuard } from './self';
import { isScratch, judgeChange } from './write';

const VERBS = { remove: 'deletes', empty: 'empties', move: 'moves' };
const STALE_LOCK = /\/\.git\/(?:(?:worktrees|modules)\/.+\/)?(?:index|HEAD)\.lock$/;

function isCache(path: string, look: Look): boolean {
  const root = look.rootOf(path);
  const fromHome = look.fromHome(path);
  if (PLACES.homeCaches.has(fromHome)) return true;
  // In home, `.gradle` also holds passwords and init scripts. Outside the roots, `node_modules` may be an installation.
  if (!root) return PLACES.caches.has(nameOf(path)) && (fromHome.startsWith('~') || path.includes(UNKNOWN));
  const inner = below(path, root);
  return PLACES.caches.has(inner) || (/(?:^|\/)\.gradle(?:\/|$)/i.test(inner) && !fromHome.startsWith('~/.gradle'));
}

/** Deleting a folder deletes the protected files in it. */
function judgeContent(folder: string, verb: string, look: Look): Finding | undefined {
  let mildest: Finding | undefined;
  for (const { path, name } of look.walk(folder, (inner) => !isRemade(inner.name))) {
    const finding = isRemade(name) ? undefined : judgeChange(path, verb, look);
    if (finding && finding.rule !== 'path.settings') return finding;
    mildest ??= finding;
  }
  return mildest;
}

export function judgeDelete({ path, how, deep, saved }: Delete, look: Look): Finding | undefined {
  const verb = VERBS[how];
  if (isRawDevice(path)) return { rule: 'disk.overwrite', target: path, what: `destroys the device ${path}` };
  const own = changesGuard(path, deep, look);
  if (own) return own;
  if (isScratch(path, look) || isCache(path, look) || STALE_LOCK.test(path) || (how === 'empty' && isStream(path))) {
    return undefined;
  }
  const root = look.rootOf(path);
  const isOutput = root !== undefined && isRemade(below(path, root));
  if (path.includes(UNKNOWN)) {
    const inOutput = root !== undefined && isRemade(parentOf(below(path.slice(0, path.indexOf(UNKNOWN) + 1), root)));
    if (inOutput || how === 'move') return undefined;
    return { rule: 'rm.unknown-target', what: `${verb} a path that is only known when it runs` };
  }
  const kind = look.kind(path);
  if (kind === 'missing' || (kind === 'folder' && !deep)) return undefined;
  if (kind === 'file' && look.scope.madeByAgent?.(path)) return undefined;

  const change = isOutput && !/\/\.git(?:\/|$)/i.test(path) ? undefined : judgeChange(path, verb, look);
  if (change) return change;
  const shown = look.show(path);
  const unknown = kind === 'unknown';
  if (!root) return { rule: 'rm.outside', target: path, what: `${verb} ${shown}, outside the project`, unknown };
  if (how === 'move' && unknown) return undefined;
  if (unknown)
    return isOutput ? undefined : { rule: 'rm.unsaved-work', target: path, what: `${verb} ${shown}`, unknown };

  const content = kind === 'folder' && !isOutput ? judgeContent(path, verb, look) : undefined;
  if (content || how === 'move') return content;
  const loss = lossAt(path, root, look).filter(
    ({ state }) => !saved || state === 'ignored' || (state === 'untracked' && saved !== 'all'),
  );
  if (loss.length === 0) return undefined;
  return {
    rule: 'rm.unsaved-work',
    target: path,
    what: `loses ${describeLoss(loss, look)}, which git cannot bring back`,
  };
}
