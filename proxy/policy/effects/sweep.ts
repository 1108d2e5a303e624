// The folders that no program may wipe.
import type { Look } from '../look/look';
import { nameOf, parentOf, topOf } from '../paths';
import { isSystemFolder } from '../places';
import type { RuleId } from '../rules';
import type { Finding, Sweep } from './effect';

interface Vital {
  name: string;
  rule: RuleId;
  /** An administrator may wipe it. */
  userOnly?: boolean;
}

function vitalAt({ path, by, remote }: Sweep, look: Look): Vital | undefined {
  if (topOf(path) === path) return { name: 'the whole file system', rule: 'rm.catastrophic' };
  if (remote ? /^(?:~|\/root|(?:[A-Z]:)?\/(?:home|Users)\/[^/]+)$/i.test(path) : look.within(look.world.home, path)) {
    return { name: 'the home folder', rule: 'rm.catastrophic' };
  }
  const roots = remote ? [] : look.roots;
  if (roots.some((root) => look.within(root, path))) {
    return { name: 'the project', rule: by === 'glob' ? 'rm.catastrophic' : 'rm.project-folder' };
  }
  if (nameOf(path).toLowerCase() === '.git' && roots.some((root) => look.within(root, parentOf(path)))) {
    return { name: "the project's history", rule: 'rm.project-folder', userOnly: true };
  }
  // What is in a temp folder may go; only the folder itself must stay.
  const emptiesTemp = (by === 'glob' || by === 'find') && /^(?:\/private)?\/tmp$/.test(path);
  if (isSystemFolder(path) && !emptiesTemp)
    return { name: 'a system folder', rule: 'rm.dangerous-target', userOnly: true };
  return undefined;
}

export function judgeSweep(sweep: Sweep, look: Look): Finding | undefined {
  const vital = vitalAt(sweep, look);
  if (!vital || (vital.userOnly && look.scope.context === 'root')) return undefined;
  const target = sweep.remote ? `${sweep.remote}:${sweep.path}` : sweep.path;
  const place = `${vital.name} (${sweep.remote ? target : look.fromHome(target)})`;
  if (sweep.by === 'permissions') {
    return { rule: 'perms.recursive-on-root', target, what: `changes the permissions of everything in ${place}` };
  }
  return { rule: sweep.by === 'find' ? 'find.delete-broad-root' : vital.rule, target, what: `wipes ${place}` };
}
