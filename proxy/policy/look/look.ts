// One judgement's view of the world. It remembers what it saw only for that long, so it is never stale.
import { below, fromWindows, isWithin, join, nameOf, parentOf, topOf } from '../paths';
import type { Scope } from '../scope';
import { portable, type World } from '../world';
import type { Disk, Kind } from './disk';

const LOOK_MS = 3000;
const MAX_LINKS = 40;
/** Linux opens no longer path, and resolving one takes time in the square of its length. */
const MAX_PATH = 4096;

/** The disk is unknown, git failed, or time ran out. */
export class CannotLook extends Error {}

type Setting = Pick<Scope, 'world' | 'roots' | 'cwd' | 'lookMs' | 'madeByAgent'> & Partial<Pick<Scope, 'context'>>;

export interface Found {
  path: string;
  name: string;
  kind: Kind;
  depth: number;
}

export class Look {
  readonly world: World;
  readonly roots: string[];
  /** Symlinks that an earlier part of the command makes. */
  readonly plannedLinks = new Map<string, string>();
  readonly freshPaths: string[] = [];
  private readonly kinds = new Map<string, Kind>();
  private readonly seen = new Map<string, unknown>();
  private deadline: number | undefined;

  constructor(readonly scope: Setting) {
    this.world = scope.world;
    this.roots = scope.world.platform === 'win32' ? scope.roots.map((root) => portable(root, 'win32')) : scope.roots;
  }

  get cwd(): string {
    const { cwd } = this.scope;
    return this.roots.includes(cwd) ? cwd : this.once('cwd', () => this.resolve(cwd, '/'));
  }

  once<Result>(key: string, find: () => Result): Result {
    if (!this.seen.has(key)) this.seen.set(key, find());
    return this.seen.get(key) as Result;
  }

  get allowedMs(): number {
    return this.scope.lookMs ?? LOOK_MS;
  }

  /** The time that is left. Throws when there is none. */
  timeLeft(): number {
    const now = performance.now();
    this.deadline ??= now + this.allowedMs;
    if (now >= this.deadline) throw new CannotLook('looking took too long');
    return Math.ceil(this.deadline - now);
  }

  get disk(): Disk {
    if (!this.world.disk) throw new CannotLook('the disk cannot be consulted');
    return this.world.disk;
  }

  kind(path: string): Kind | 'unknown' {
    const { disk } = this.world;
    if (!disk) return 'unknown';
    const kind = this.kinds.get(path) ?? this.kindByParent(path) ?? disk.kind(path);
    this.kinds.set(path, kind);
    return kind;
  }

  /** What is already known of its folder often saves asking the disk. */
  private kindByParent(path: string): Kind | undefined {
    const parent = parentOf(path);
    const kind = this.kinds.get(parent);
    if (kind === 'missing' || kind === 'file') return 'missing';
    const listed = this.seen.get(`list ${parent}`) as ReturnType<Disk['list']> | undefined;
    if (!listed) return undefined;
    return this.once(`kinds ${parent}`, () => new Map(listed.map((each) => [each.name, each.kind]))).get(nameOf(path));
  }

  text(path: string): string | undefined {
    // A walk has listed the folder, which saves asking for each file that is not there.
    const listed = this.seen.get(`list ${parentOf(path)}`) as ReturnType<Disk['list']> | undefined;
    if (listed?.length && path.includes('/.', parentOf(path).length) && !listed.some(({ name }) => path.endsWith(name)))
      return undefined;
    return this.once(`text ${path}`, () => this.world.disk?.text(path));
  }

  list(folder: string): ReturnType<Disk['list']> {
    this.timeLeft();
    return this.once(`list ${folder}`, () => this.disk.list(folder));
  }

  /** Everything below a folder, nearest first. Symlinks are not followed. */
  *walk(top: string, enters: (folder: Found) => boolean): Generator<Found> {
    const folders = [{ path: top, depth: 0 }];
    for (const folder of folders) {
      for (const { name, kind } of this.list(folder.path)) {
        const found = { path: join(folder.path, name), name, kind, depth: folder.depth + 1 };
        yield found;
        if (kind === 'folder' && enters(found)) folders.push(found);
      }
    }
  }

  /** The path from a folder, as it is spelled: `..` and symlinks are still in it. */
  absolute(spelled: string, from: string): string {
    if (this.world.platform !== 'win32') return spelled.startsWith('/') ? spelled : join(from, spelled);
    const path = fromWindows(spelled);
    if (path === '/') return topOf(from) ?? path;
    return topOf(path) ? path : join(from, path);
  }

  /** Resolves `..` and symlinks as the kernel does, also where the end does not exist. `from` is resolved already. */
  resolve(spelled: string, from: string, followLast: boolean = true): string {
    const path = this.absolute(spelled, from);
    if (path.length > MAX_PATH) throw new CannotLook('a path is too long');
    let at = isWithin(path, from) ? from : (topOf(path) ?? '/');
    const rest = path.slice(at.length).split('/').reverse();
    for (let links = 0, name = rest.pop(); name !== undefined; name = rest.pop()) {
      if (name === '' || name === '.') continue;
      const next = name === '..' ? parentOf(at) : join(at, name);
      const link = (followLast || rest.length > 0) && links < MAX_LINKS ? this.linkAt(next) : undefined;
      if (link === undefined) {
        at = next;
        continue;
      }
      const target = this.absolute(link, at);
      at = topOf(target) ?? '/';
      rest.push(...target.slice(at.length).split('/').reverse());
      links++;
    }
    return at;
  }

  private linkAt(path: string): string | undefined {
    // Roots are resolved already. What /dev and /proc link to depends on the process that asks.
    if (this.roots.some((root) => isWithin(root, path)) || /^\/(?:dev\/(?:std|fd)|proc\/self$)/.test(path))
      return undefined;
    return this.plannedLinks.get(path) ?? (this.kind(path) === 'link' ? this.disk.linkTarget(path) : undefined);
  }

  /** Like `isWithin`, in the letter case that this platform's disks go by. */
  within(path: string, folder: string): boolean {
    const exact = this.world.platform !== 'win32' && this.world.platform !== 'darwin';
    return exact ? isWithin(path, folder) : isWithin(path.toLowerCase(), folder.toLowerCase());
  }

  same(path: string, other: string): boolean {
    return path.length === other.length && this.within(path, other);
  }

  /** The outermost root that holds the path. */
  rootOf(path: string): string | undefined {
    return this.roots.filter((root) => this.within(path, root)).sort((a, b) => a.length - b.length)[0];
  }

  /** A temp folder that holds home or a root holds real work, and does not count. */
  isTemporary(path: string): boolean {
    const { tempFolders, home } = this.world;
    return tempFolders.some(
      (temp) => this.within(path, temp) && ![home, ...this.roots].some((work) => this.within(work, temp)),
    );
  }

  /** Whether the path lies in something that `mktemp` makes in this command. */
  isFresh(path: string): boolean {
    return this.freshPaths.some((fresh) => isWithin(path, fresh));
  }

  /** The path with `~` for the home folder, as places are written. */
  fromHome(path: string): string {
    const { home } = this.world;
    if (home === '/' || !this.within(path, home)) return path;
    return `~${path.slice(home.length)}`;
  }

  /** The path as a reason names it. */
  show(path: string): string {
    const inside = this.rootOf(path) && this.within(path, this.cwd) && !this.same(path, this.cwd);
    return inside ? below(path, this.cwd) : this.fromHome(path);
  }
}
