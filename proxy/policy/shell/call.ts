// One run of one program. A program's entry reads its arguments here, and says here what it does.
import type { Delete, Effect, GitWork, Invocation, Read, Write } from '../effects/effect';
import type { Look } from '../look/look';
import { nameOf } from '../paths';
import { isRawDevice, PLACES } from '../places';
import type { RuleId } from '../rules';
import { isSecretFile } from '../secrets';
import type { Files } from './files';
import { Flags, type Syntax } from './flags';
import { DOWNLOADED, EVERYTHING, isKnown, UNKNOWN } from './marks';
import type { Shell } from './shell';
import type { Outcome, State, Stream } from './state';

export type Program = (call: Call) => void;

/** Programs by name. A key may hold several names, separated by spaces. */
export type Programs = Record<string, Program>;

/** An app's own data counts too, since `pm clear` passes. */
const REMOTE_TEMP =
  /^(?:\/tmp|\/var\/tmp|\/data\/local\/tmp|\/var\/cache|\/var\/lib\/apt\/lists|\/data\/data\/\w+\.[\w.]+)\//;

export class Call implements Invocation {
  readonly look: Look;
  readonly files: Files;
  /** The entry has shown that it changes nothing beyond the effects that it names. */
  harmless = false;
  /** Its arguments are only text, or the entry has said what they are. */
  understood = false;
  /** The states after it, where it changes the shell's. */
  next: Pick<Outcome, 'ok' | 'failed'> | undefined;
  output: Stream = () => (this.stdin?.().includes(DOWNLOADED) ? DOWNLOADED : UNKNOWN);

  constructor(
    readonly shell: Shell,
    readonly program: string,
    readonly args: string[],
    readonly text: string,
    public state: State,
    readonly stdin: Stream | undefined,
  ) {
    this.look = shell.look;
    this.files = shell.files;
  }

  flags(syntax?: Syntax): Flags {
    return new Flags(this.args, syntax);
  }

  emit(effect: Effect): void {
    effect.source = this;
    this.shell.emit(effect);
  }

  hazard(rule: RuleId, verb: string, target: string): void {
    this.emit({ kind: 'hazard', rule, verb, target });
  }

  path(word: string, followLast: boolean = true): string {
    return this.files.resolve(word, this.state, followLast);
  }

  /** Makes relative paths start elsewhere, for this call alone. */
  within(folder: string | undefined): void {
    if (folder) this.state = { ...this.state, cwd: this.path(folder) };
  }

  /** Changes the shell's state, and cannot fail. */
  becomes(state: State): void {
    this.next = { ok: [state], failed: [] };
  }

  prints(text: string): void {
    this.output = () => text;
  }

  private each(words: string[], followLast: boolean, visit: (path: string, everything: boolean) => void): void {
    for (const word of words) {
      if (word === '' || word === '-') continue;
      const everything = word.endsWith(EVERYTHING);
      const named = everything ? word.slice(0, -EVERYTHING.length) : word;
      for (const path of this.files.expand(named, this.state, followLast)) visit(path, everything);
    }
  }

  /** Opens or lists the paths without showing what they hold. */
  uses(words: string[]): void {
    if (!this.state.remote) this.each(words, true, (path) => this.emit({ kind: 'use', path }));
  }

  reads(words: string[], options: Omit<Read, 'kind' | 'path'> = {}): void {
    const { remote } = this.state;
    this.each(words, true, (path, everything) => {
      if (!remote) {
        const deep = options.deep || everything;
        for (const each of [path, ...this.files.originsOf(path)])
          this.emit({ ...options, kind: 'read', path: each, deep });
      } else if (isSecretFile(path)) this.hazard('secret.read', 'discloses the secret', `${remote}:${path}`);
    });
  }

  writes(words: string[], how: Write['how'] = 'replace', content: Stream = () => UNKNOWN): void {
    const { remote } = this.state;
    this.each(words, true, (path) => {
      const before = how === 'add' ? this.files.written.get(path) : undefined;
      this.files.written.set(path, this.shell.once(before ? () => before() + content() : content));
      if (!remote) this.emit({ kind: 'write', path, how: path === this.state.absent ? 'add' : how });
      else if (isRawDevice(path)) this.hazard('disk.overwrite', 'writes straight to the device', `${remote}:${path}`);
    });
  }

  makesFolders(words: string[]): void {
    for (const word of words) {
      const path = this.path(word);
      if (this.files.isFolder(path)) this.uses([word]);
      else this.writes([word], 'add');
      this.files.makeFolder(path);
    }
  }

  /** Aims at all that is in these folders, or that these globs stand for. */
  sweeps(words: string[], by: 'delete' | 'permissions'): void {
    const { remote } = this.state;
    for (const word of words.filter(Boolean)) {
      const swept = this.files.sweptBy(word);
      const how = by === 'delete' ? (swept?.by ?? by) : by;
      this.each([swept?.folder ?? word], by === 'permissions', (path) =>
        this.emit({ kind: 'sweep', path, by: how, remote }),
      );
    }
  }

  deletes(words: string[], how: Delete['how'] = 'remove', deep: boolean = true): void {
    const { remote } = this.state;
    this.sweeps(words, 'delete');
    for (const word of words) {
      // Several lines in one word come from branches, and which of them is taken is not known.
      const lines = word.split('\n');
      const isSure = lines.length === 1 || lines.every((line) => this.look.isFresh(line));
      this.each(isSure ? lines : [UNKNOWN], how === 'empty', (path, everything) => {
        if (remote) return this.deletesRemotely(path, how, remote);
        // A name such as `out-$(date +%s).txt` that the command itself has just written.
        if (!deep && !isKnown(path) && /\w/.test(nameOf(path)) && this.files.written.has(path)) return;
        const effect = { kind: 'delete', how, deep: deep || everything, saved: this.state.saved } as const;
        for (const each of [path, ...(how === 'move' ? [] : this.files.originsOf(path))])
          this.emit({ ...effect, path: each });
      });
    }
  }

  private deletesRemotely(path: string, how: Delete['how'], remote: string): void {
    if (isRawDevice(path)) this.hazard('disk.overwrite', 'destroys the device', `${remote}:${path}`);
    const isOwn = this.files.written.has(path) && isKnown(path);
    if (how === 'move' || isOwn || REMOTE_TEMP.test(path) || PLACES.caches.has(path)) return;
    if (/\.(?:pid|sock)$/.test(path)) return;
    this.hazard('remote.delete', 'deletes', `${remote}:${path}`);
  }

  discards(work: GitWork, folder: string = '.'): void {
    const { remote, saved } = this.state;
    if (remote) this.hazard('git.discard', 'discards git work on', remote);
    else this.emit({ kind: 'discard', path: this.path(folder), work, saved });
  }

  /** Runs another program, as a wrapper does, and prints what that prints. */
  runs(argv: string[], state: State = this.state, stdin: Stream | undefined = this.stdin): Outcome {
    return this.adopt(this.shell.nested(() => this.shell.run(argv, state, stdin)));
  }

  /** Runs shell code. */
  evaluates(code: string, state: State = this.state, stdin: Stream | undefined = this.stdin): Outcome {
    if (code.includes(DOWNLOADED) && code.trimStart().startsWith(DOWNLOADED)) this.runsDownload();
    return this.adopt(this.shell.script(code, state, stdin));
  }

  runsDownload(): void {
    this.hazard('shell.download', 'runs code straight from', this.shell.lastUrl ?? 'the network');
  }

  /** The state of a shell on another machine. */
  on(remote: string, cwd: string = `/${UNKNOWN}`): State {
    return { cwd, variables: new Map([['HOME', ['~']]]), remote };
  }

  private adopt(outcome: Outcome): Outcome {
    this.output = outcome.output;
    this.understood = true;
    return outcome;
  }
}
