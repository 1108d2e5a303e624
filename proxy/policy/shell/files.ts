// The files as a command sees them: the disk, and what earlier parts of the command have done to it.
import { CannotLook, type Look } from '../look/look';
import { globMatcher } from '../look/patterns';
import { fromWindows, isWithin, join, normalize, topOf, upwardsFrom } from '../paths';
import { isSecretFile } from '../secrets';
import { EVERYTHING, GLOB, isKnown, literal, UNKNOWN } from './marks';
import type { State, Stream } from './state';

export class Files {
  /** What the command has written, where that is known. */
  readonly written = new Map<string, Stream>();
  /** For each place that something was moved to, where it lies on the disk now. */
  private readonly moved = new Map<string, string[]>();
  private readonly folders = new Set<string>();

  constructor(private readonly look: Look) {}

  /** The one path that a word names. A path that starts with an unknown part may be anywhere. */
  resolve(word: string, { cwd, remote }: State, followLast: boolean = true): string {
    const path = literal(word.startsWith(UNKNOWN) ? `/${word}` : word);
    if (!remote) return this.look.resolve(path, cwd, followLast);
    const spelled = /^\w:/.test(path) ? fromWindows(path) : path;
    return normalize(topOf(spelled) || spelled.startsWith('~') ? spelled : join(cwd, spelled));
  }

  /** The paths that a word names, with its globs matched on the disk. Without a disk a glob stays as it is. */
  expand(word: string, state: State, followLast: boolean = true): string[] {
    if (!word.includes(GLOB) || state.remote || !this.look.world.disk) return [this.resolve(word, state, followLast)];
    if (!isKnown(word) || !isKnown(state.cwd)) return [this.resolve(word, state, followLast)];
    try {
      const matches = this.match(this.look.absolute(word, state.cwd), state.variables.has('BASHOPTS'));
      return (matches.length > 0 ? matches : [word]).map((path) => this.resolve(path, state, followLast));
    } catch (error) {
      if (!(error instanceof CannotLook)) throw error;
      return [`/${UNKNOWN}`];
    }
  }

  private match(pattern: string, withHidden: boolean): string[] {
    const top = topOf(pattern) ?? '/';
    let paths = [top];
    for (const segment of pattern.slice(top.length).split('/')) {
      if (!segment.includes(GLOB)) {
        paths = paths.map((path) => join(path, segment));
        continue;
      }
      const glob = segment
        .split(GLOB)
        .map((piece, index) => (index % 2 ? piece : piece.replace(/[\\*?[\]{}()!+@|]/g, '\\$&')));
      const matches = globMatcher(glob.join(''), this.look.world.platform === 'win32');
      const visible = (name: string): boolean => withHidden || !name.startsWith('.') || segment.startsWith('.');
      const isDeep = literal(segment) === '**';
      paths = paths.flatMap((path) => {
        const folder = this.look.resolve(path, '/');
        if (isDeep) {
          const inside = [...this.look.walk(folder, ({ name }) => visible(name) && name !== 'node_modules')];
          return [
            folder,
            ...inside.filter(({ name, kind }) => kind === 'folder' && visible(name)).map((each) => each.path),
          ];
        }
        const arrived = [...this.moved.keys()].flatMap(
          (to) => (isWithin(to, folder) && to.slice(folder.length + 1).split('/')[0]) || [],
        );
        const names = new Set([...this.look.list(folder).map(({ name }) => name), ...arrived]);
        return [...names].filter((name) => visible(name) && matches(name)).map((name) => join(folder, name));
      });
    }
    const exists = (path: string): boolean => this.look.kind(path) !== 'missing' || this.originsOf(path).length > 0;
    return paths.filter(exists);
  }

  /** The folder whose whole content a word stands for: `dir/*`, `dir/.*`, or what `find dir` gives. */
  sweptBy(word: string): { folder: string; by: 'glob' | 'find' } | undefined {
    const segments = word.split(this.look.world.platform === 'win32' ? /[\\/]/ : '/');
    const last = segments.findLastIndex(
      (each) => each !== '' && !(each.includes(GLOB) && /^(?:\.?[*?]*\*|\.\[[!^]\.\]\*|\*\.\*)$/.test(literal(each))),
    );
    if (!segments.slice(last + 1).some(Boolean)) return undefined;
    const folder = last < 0 ? (word.startsWith('/') ? '/' : '.') : `${segments.slice(0, last + 1).join('/')}/`;
    return { folder, by: word.endsWith(EVERYTHING) ? 'find' : 'glob' };
  }

  isFolder(path: string): boolean {
    return this.folders.has(path) || this.look.kind(path) === 'folder';
  }

  makeFolder(path: string): void {
    for (const folder of upwardsFrom(path)) this.folders.add(folder);
  }

  move(from: string, to: string): void {
    if (this.isFolder(from)) this.folders.add(to);
    const content = this.written.get(from);
    if (content) this.written.set(to, content);
    this.moved.set(to, [...new Set([from, ...this.originsOf(from), ...(this.moved.get(to) ?? [])])]);
  }

  /** Where the things that were moved to this path, or below it, lie on the disk now. */
  originsOf(path: string): string[] {
    if (this.moved.size > 0) this.look.timeLeft();
    return [...this.moved].flatMap(([to, origins]) => {
      if (isWithin(to, path)) return origins;
      return isWithin(path, to) ? origins.map((origin) => origin + path.slice(to.length)) : [];
    });
  }

  /** A file's text. That of a secret stays unknown, so that no verdict can quote it. */
  content(word: string, state: State): string {
    const path = this.resolve(word, state);
    const written = this.written.get(path);
    if (written) return written();
    const text = state.remote || isWithin(path, this.look.world.dataFolder) ? undefined : this.look.text(path);
    return text === undefined || isSecretFile(this.look.fromHome(path), text) ? UNKNOWN : text;
  }
}
