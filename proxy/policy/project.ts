// A project's own `.acp-guard.json`.
import { messageOf } from '../errors';
import { parseJsonc, validate } from './file';
import { repositoryOf } from './look/git';
import type { Look } from './look/look';
import { join } from './paths';
import { ProjectPolicy } from './schema';

const PROJECT_FILE = '.acp-guard.json';

export interface Project {
  folder: string;
  file: string;
  /** Its rules, or why they cannot be read. */
  policy: ProjectPolicy | string;
}

const lastRead = new Map<string, { text: string; policy: Project['policy'] }>();

function parse(file: string, text: string | undefined): Project['policy'] {
  if (text === undefined) return `${file} cannot be read.`;
  const last = lastRead.get(file);
  if (last?.text === text) return last.policy;
  let policy: Project['policy'];
  try {
    policy = validate(ProjectPolicy, parseJsonc(text, file) ?? {}, file);
  } catch (error) {
    policy = messageOf(error);
  }
  lastRead.set(file, { text, policy });
  return policy;
}

/** The files in each root and at the top of its repository. They are read for every action, so edits hold at once. */
export function projectsOf(look: Look): Project[] {
  if (!look.world.disk) return [];
  const folders = new Set(look.roots.flatMap((root) => [root, repositoryOf(root, look) ?? root]));
  return [...folders].flatMap((folder) => {
    const file = join(folder, PROJECT_FILE);
    return look.kind(file) === 'missing' ? [] : [{ folder, file, policy: parse(file, look.text(file)) }];
  });
}
