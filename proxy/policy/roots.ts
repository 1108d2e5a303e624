import { repositoryOf, worktreesOf } from './look/git';
import { Look } from './look/look';
import { expandHome } from './paths';
import type { World } from './world';

/**
 * The folders that the agent may work in: these, with their repositories' other worktrees, or `ACP_ALLOWED_ROOTS` where
 * it is set. It starts no process, so it can be called for each action and then sees a worktree that was just added.
 */
export function rootsOf(folders: string[], world: World): string[] {
  const look = new Look({ world, roots: [], cwd: folders[0] ?? '/' });
  const resolve = (folder: string): string => look.resolve(expandHome(folder, world.home), look.cwd);
  const allowed = (world.env.ACP_ALLOWED_ROOTS ?? '').split(',').flatMap((folder) => folder.trim() || []);
  if (allowed.length > 0) return [...new Set(allowed.map(resolve))];
  const own = folders.map(resolve);
  const worktrees = own.flatMap((folder) => {
    const top = repositoryOf(folder, look);
    return top ? worktreesOf(top, look).filter((tree) => tree !== top) : [];
  });
  return [...new Set([...own, ...worktrees])];
}
