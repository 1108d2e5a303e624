// Path arithmetic for any platform. Inside the judge a path is absolute, with forward slashes: `/a/b` or `C:/a/b`.

const TOP = /^(?:[A-Za-z]:\/|\/)/;

/** A path in any of the spellings that Windows and its shells accept, in the judge's form. */
export function fromWindows(path: string): string {
  return path
    .replaceAll('\\', '/')
    .replace(/^\/\/[?.]\/(?=[a-z]:)/i, '')
    .replace(/^(?:\/cygdrive|\/mnt)?\/([a-z])(?:\/|$)/i, '$1:/')
    .replace(/^([a-z]):(?:\/|$)/i, (_all, drive: string) => `${drive.toUpperCase()}:/`)
    .replace(/(?<=[^./ ])(?:[. ]{1,255}|::\$DATA)(?=\/|$)/gi, '');
}

/** `/` or the drive that an absolute path starts with. Undefined for a relative path. */
export function topOf(path: string): string | undefined {
  return TOP.exec(path)?.[0];
}

export function join(folder: string, name: string): string {
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

export function parentOf(path: string): string {
  const top = topOf(path) ?? '';
  const end = path.lastIndexOf('/');
  return end < top.length ? top : path.slice(0, end);
}

export function nameOf(path: string): string {
  let end = path.length;
  while (path[end - 1] === '/') end--;
  return path.slice(path.lastIndexOf('/', end - 1) + 1, end);
}

/** The folder itself, then each folder above it. */
export function* upwardsFrom(folder: string): Generator<string> {
  for (let at = folder, last = ''; at !== last; last = at, at = parentOf(at)) yield at;
}

/** Whether the path is the folder or lies below it, by whole segments. */
export function isWithin(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder.endsWith('/'))
  );
}

/** The part of a path below a folder that holds it. */
export function below(path: string, folder: string): string {
  return path.slice(folder.endsWith('/') ? folder.length : folder.length + 1);
}

/** Removes `.`, `..` and doubled slashes without asking the disk. */
export function normalize(path: string): string {
  const top = topOf(path) ?? '';
  const kept: string[] = [];
  for (const segment of path.slice(top.length).split('/')) {
    if (segment === '..' && (top || (kept.length > 0 && kept.at(-1) !== '..'))) kept.pop();
    else if (segment && segment !== '.') kept.push(segment);
  }
  return top + kept.join('/');
}

/** The path with the home folder in place of a leading `~`. */
export function expandHome(path: string, home: string): string {
  return path.replace(/^~(?=[\\/]|$)/, () => home);
}
