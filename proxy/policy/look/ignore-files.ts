// Files in gitignore syntax, which hold at and below their folder.
import ignore, { type Ignore } from 'ignore';
import { below, join, parentOf } from '../paths';
import type { Look } from './look';

const MAX_COMPILED = 256;
const compiled = new Map<string, Ignore>();

/** Remembered by their text, so that an edit takes effect at once. */
export function compilePatterns(text: string): Ignore {
  if (compiled.size > MAX_COMPILED) compiled.clear();
  const patterns = compiled.get(text) ?? ignore({ allowRelativePaths: true }).add(text);
  compiled.set(text, patterns);
  return patterns;
}

interface IgnoreFile {
  folder: string;
  patterns: Ignore;
}

/** The files of this name that hold in a folder, nearest first. Git's own end at the top of the repository. */
function inForce(name: string, folder: string, look: Look): IgnoreFile[] {
  return look.once(`${name} ${folder}`, () => {
    const parent = parentOf(folder);
    const isLast = parent === folder || (name === '.gitignore' && look.kind(join(folder, '.git')) !== 'missing');
    const above = isLast ? [] : inForce(name, parent, look);
    const text = look.text(join(folder, name));
    if (text === undefined) return above;
    // Android Studio reads an empty .aiexclude as "everything".
    return [{ folder, patterns: compilePatterns(name === '.aiexclude' && !text.trim() ? '*' : text) }, ...above];
  });
}

/** The nearest file of this name that lists the path, unless a nearer one takes it back. */
export function listedBy(name: string, path: string, isFolder: boolean, look: Look): string | undefined {
  for (const { folder, patterns } of inForce(name, parentOf(path), look)) {
    const inner = below(path, folder);
    if (!inner) continue;
    const { ignored, unignored } = patterns.test(isFolder ? `${inner}/` : inner);
    if (ignored || unignored) return ignored ? join(folder, name) : undefined;
  }
  return undefined;
}
