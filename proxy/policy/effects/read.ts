// The path rules for printing, copying, uploading and searching.
import { listedBy } from '../look/ignore-files';
import type { Found, Look } from '../look/look';
import { globMatcher, hasMatch } from '../look/patterns';
import { below, nameOf } from '../paths';
import { PLACES } from '../places';
import { dependsOnContent, isSecretFile } from '../secrets';
import { type Finding, type Read, UNKNOWN } from './effect';
import { touchesData } from './self';

const AGENT_IGNORE_FILES = ['.aiexclude', '.aiignore'];

/** Why the agent should not see this file, going by its name and then by its content. */
function judgeDisclosure(path: string, look: Look): Finding | undefined {
  const data = touchesData(path, false, look);
  if (data) return data;
  const name = look.fromHome(path);
  const secret = isSecretFile(name, dependsOnContent(name) ? look.text(path) : undefined);
  if (secret && !look.isTemporary(path) && !look.scope.madeByAgent?.(path)) {
    return { rule: 'secret.read', target: path, what: `discloses the secret ${look.show(path)}` };
  }
  for (const file of AGENT_IGNORE_FILES) {
    const listing = nameOf(path) === file ? undefined : listedBy(file, path, false, look);
    if (listing) {
      return {
        rule: 'secret.excluded',
        target: path,
        what: `discloses ${look.show(path)}, which ${look.show(listing)} lists`,
      };
    }
  }
  return undefined;
}

/** Folders that hold a great many files, all of them made by programs. */
function isBulk(name: string): boolean {
  return /^(?:\.git|build|target)$/.test(name) || PLACES.caches.has(name);
}

/** The files that a read of a folder visits, but for caches, build output and git's own files. */
export function* filesOf(read: Read, look: Look, matters: (file: string) => unknown = () => true): Generator<string> {
  const matcher = (globs: string[] = []): ((found: Found) => boolean) => {
    const tests = globs.map((glob) => ({ glob, matches: globMatcher(glob.replace(/^(?:\*\*|\.)\/|\/$/g, '')) }));
    return ({ path, name }) =>
      tests.some(({ glob, matches }) => matches(name) || (glob.includes('/') && matches(below(path, read.path))));
  };
  const [included, excluded] = [matcher(read.include), matcher(read.exclude)];
  // A glob that names a file overrides the reasons to skip it.
  const skips = (found: Found): boolean =>
    excluded(found) ||
    (!included(found) &&
      Boolean(
        (read.skipsHidden && found.name.startsWith('.')) ||
          (read.skipsIgnored && listedBy('.gitignore', found.path, found.kind === 'folder', look)),
      ));
  const enters = (folder: Found): boolean =>
    !isBulk(folder.name) && !PLACES.homeCaches.has(look.fromHome(folder.path)) && !skips(folder);
  if (PLACES.homeCaches.has(look.fromHome(read.path))) return;
  for (const found of look.walk(read.path, enters)) {
    const isSelected = found.kind === 'file' && (!read.include?.length || included(found));
    // Asking the ignore files is the slowest test, so it comes last.
    if (isSelected && matters(found.path) && !skips(found)) yield found.path;
  }
}

/** `objectTo` judges one file. The first objection to a file that the read would really show is returned. */
export function firstShown<Result>(
  read: Read,
  look: Look,
  objectTo: (file: string) => Result | undefined,
): Result | undefined {
  const { path, deep, matching } = read;
  const kind = look.kind(path);
  const isFolder = kind === 'folder';
  for (const file of isFolder ? (deep ? filesOf(read, look, objectTo) : []) : [path]) {
    const objection = objectTo(file);
    if (!objection) continue;
    const text = matching && look.text(file);
    if (!matching || text === undefined || hasMatch(text, matching.pattern, matching.ignoreCase)) return objection;
  }
  return undefined;
}

export function judgeRead(read: Read, look: Look): Finding | undefined {
  const { path, deep, matching } = read;
  const data = touchesData(path, Boolean(deep && !matching), look);
  if (data) return data;
  const kind = look.kind(path);
  // Agents read a file before they create it. Outside the project, trying for a key is worth a question anyway.
  if (kind === 'missing' && !path.includes(UNKNOWN) && look.rootOf(path)) return undefined;
  const finding = firstShown(read, look, (file) => judgeDisclosure(file, look));
  if (kind !== 'unknown') return finding;
  if (finding) return { ...finding, unknown: Boolean(matching) };
  return deep || dependsOnContent(path) ? { rule: 'default', what: '', unknown: true } : undefined;
}
