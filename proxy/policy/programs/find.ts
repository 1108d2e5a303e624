// `find` and `fd`: their tests are tried on the disk, and their actions are judged on what they select.
import { CannotLook, type Found } from '../look/look';
import { globMatcher } from '../look/patterns';
import { join, nameOf, topOf } from '../paths';
import { isSystemFolder, PLACES } from '../places';
import type { Call, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { EVERYTHING, isKnown, literal, UNKNOWN, withGlobs } from '../shell/marks';
import { TooComplex } from '../shell/state';

type Entry = Pick<Found, 'path' | 'name' | 'kind'> & { pruned?: boolean };
/** Undefined is "perhaps": the test is on a time, a size or an owner. */
type Test = (entry: Entry) => boolean | undefined;

interface Action {
  /** The command, with `{}` for the file. */
  argv: string[];
  /** It runs once for all the files. */
  batched: boolean;
  selected: string[];
}

const VALUED =
  /^-(?:[acmB](?:time|min|newer)|newer\w*|size|user|group|[ug]id|perm|links|inum|samefile|fstype|regextype|i?lname|printf|i?regex|xtype)$/;
const KINDS: Record<string, string> = { f: 'file', d: 'folder', l: 'link' };
const MAX_TERMS = 1000;

class Expression {
  readonly actions: Action[] = [];
  readonly outputs: string[] = [];
  readonly printed: Action = { argv: [], batched: true, selected: [] };
  /** The names that it looks for. Without any, it is aimed at everything. */
  readonly names: string[] = [];
  readonly test: Test;
  depths = { min: 0, max: Number.POSITIVE_INFINITY };
  onlyEmpty = false;
  narrowed = false;
  private prints = false;
  private negated = false;
  private readonly rest: string[];

  constructor(args: string[]) {
    if (args.length > MAX_TERMS) throw new TooComplex(`gives find more than ${MAX_TERMS} terms`);
    this.rest = args.toReversed();
    const test = this.or();
    const print = this.select(this.printed);
    this.test = this.prints || this.actions.length > 0 ? test : (entry) => test(entry) !== false && print(entry);
  }

  private takes(...words: string[]): boolean {
    return words.includes(this.rest.at(-1) ?? '') && this.rest.pop() !== undefined;
  }

  private or(): Test {
    const left = this.and();
    if (!this.takes('-o', '-or', ',')) return left;
    const right = this.or();
    return (entry) => {
      const first = left(entry);
      if (first) return true;
      const second = right(entry);
      return second === false ? first : second;
    };
  }

  private and(): Test {
    this.takes('-a', '-and');
    if (['-o', '-or', ',', ')', undefined].includes(this.rest.at(-1))) return () => true;
    const [left, right] = [this.term(), this.and()];
    return (entry) => {
      const first = left(entry);
      if (first === false) return false;
      const second = right(entry);
      return second === false ? false : first && second;
    };
  }

  private select(action: Action): Test {
    return ({ path }) => action.selected.push(path) > 0;
  }

  private act(argv: string[], batched: boolean): Test {
    const action = { argv, batched, selected: [] };
    this.actions.push(action);
    return this.select(action);
  }

  private term(): Test {
    const word = this.rest.pop() ?? '';
    const value = (): string => literal(this.rest.pop() ?? '');
    if (word === '!' || word === '-not') {
      this.negated = !this.negated;
      const inner = this.term();
      this.negated = !this.negated;
      return (entry) => {
        const answer = inner(entry);
        return answer === undefined ? undefined : !answer;
      };
    }
    if (word === '(') {
      const inner = this.or();
      this.takes(')');
      return inner;
    }
    if (/^-i?(?:name|path|wholename)$/.test(word)) {
      const glob = value();
      // The matcher would drop a leading `./`, so both sides get a plain first name.
      const matches = globMatcher(glob.replace(/^\.\//, '_/').replace(/[{}()]/g, '\\$&'), word.startsWith('-i'));
      if (!this.negated && glob !== '*') this.names.push(glob);
      if (!isKnown(glob)) return () => undefined;
      return ({ name, path }) => matches(/^-i?name$/.test(word) ? name : path.replace(/^\.\//, '_/'));
    }
    if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      const argv: string[] = [];
      while (this.rest.length > 0 && this.rest.at(-1) !== ';' && !(this.rest.at(-1) === '+' && argv.at(-1) === '{}'))
        argv.push(this.rest.pop() ?? '');
      return this.act(argv, this.rest.pop() === '+');
    }
    switch (word) {
      case '-delete':
        return this.act(['rm', '--', '{}'], true);
      case '-print':
      case '-print0':
        this.prints = true;
        return this.select(this.printed);
      case '-type': {
        const kinds = value()
          .split(',')
          .map((letter) => KINDS[letter] ?? 'special');
        return ({ kind }) => kinds.includes(kind);
      }
      case '-prune':
        return (entry) => Object.assign(entry, { pruned: true }).pruned;
      case '-maxdepth':
      case '-mindepth':
        this.depths[word === '-maxdepth' ? 'max' : 'min'] = Number(value());
        return () => true;
      case '-empty':
        this.onlyEmpty = !this.negated && !this.rest.includes('-o');
        return () => undefined;
    }
    if (/^-f(?:print[0f]?|ls)$/.test(word)) this.outputs.push(value());
    if (!VALUED.test(word)) return () => true;
    this.narrowed = true;
    const pattern = value();
    if (!/^-i?regex$/.test(word)) return () => undefined;
    // Only the ending is tried, which is what such patterns nearly always turn on.
    const endings = /\\\.\\?\(?([\w|\\]+?)\\?\)?\$?$/.exec(pattern.slice(-200))?.[1]?.replaceAll('\\', '').split('|');
    if (endings) this.names.push(...endings.map((ending) => `*.${ending}`));
    return ({ name }) =>
      endings && !endings.some((ending) => name.toLowerCase().endsWith(`.${ending.toLowerCase()}`)) ? false : undefined;
  }
}

/** Fills in what each action selects below one starting point. */
function select(call: Call, start: string, { names, depths, narrowed, test, actions, printed }: Expression): void {
  const { look, state } = call;
  const all = (paths: string[]): void => {
    for (const { selected } of [printed, ...actions]) selected.push(...paths);
  };
  const top = call.path(start);
  const isVast =
    topOf(top) === top || (isSystemFolder(top) && !look.isTemporary(top)) || look.within(look.world.home, top);
  const isBroad = look.roots.some((root) => look.within(root, top));
  const blind = state.remote || !look.world.disk || !isKnown(top);
  const kind = look.kind(top);
  if (names.length === 0 && (blind || isVast || (isBroad && !narrowed))) all([join(start, EVERYTHING)]);
  else if (blind || kind === 'unknown') all(names.map((name) => join(start, withGlobs(nameOf(name)))));
  else if (kind === 'missing') all(call.files.originsOf(top).length > 0 ? [join(start, EVERYTHING)] : []);
  else {
    const enters = (entry: Entry, depth: number): boolean => {
      if (depth >= depths.min) test(entry);
      return !entry.pruned && depth < depths.max && (depth === 0 || !PLACES.caches.has(entry.name));
    };
    if (!enters({ path: start, name: nameOf(start), kind }, 0) || kind !== 'folder') return;
    try {
      const entered = new Set<string>();
      for (const found of look.walk(top, ({ path }) => entered.has(path))) {
        const path = join(start, found.path.slice(top.length).replace(/^\//, ''));
        if (enters({ ...found, path }, found.depth)) entered.add(found.path);
      }
    } catch (error) {
      if (!(error instanceof CannotLook)) throw error;
      all([UNKNOWN]);
    }
  }
}

function runFind(call: Call, starts: string[], args: string[]): void {
  const expression = new Expression(args);
  const { actions, outputs, printed, onlyEmpty } = expression;
  const search = call.shell.once(() => {
    const folders = starts.flatMap((start) =>
      start === literal(start) ? start : call.files.expand(start, call.state),
    );
    for (const start of folders) select(call, start, expression);
    return printed.selected.join('\n');
  });
  call.uses(starts);
  call.writes(outputs);
  if (actions.length > 0) search();
  for (const { argv, batched, selected } of actions) {
    if (onlyEmpty && /^rm(?:dir)?$/.test(argv[0] ?? '')) continue;
    if (batched || selected.length === 0) call.runs(argv.flatMap((arg) => (arg === '{}' ? selected : arg)));
    else for (const path of selected) call.runs(argv.map((arg) => arg.replaceAll('{}', () => path)));
  }
  call.harmless = call.args.every(isKnown) && !args.includes('-delete');
  call.understood = true;
  call.output = actions.length > 0 ? () => UNKNOWN : onlyEmpty ? () => '' : search;
}

export const find: Programs = {
  'find gfind': (call) => {
    const args = call.args.slice(
      Math.max(
        0,
        call.args.findIndex((arg) => !/^-(?:[HLPEXdsx]|O\d)$/.test(arg)),
      ),
    );
    const first = args.findIndex((arg) => /^(?:-.|[(!]$)/.test(arg));
    const starts = first < 0 ? args : args.slice(0, first);
    runFind(call, starts.length > 0 ? starts : ['.'], first < 0 ? [] : args.slice(first));
  },
  'fd fdfind': (call) => {
    const at = call.args.findIndex((arg) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(arg));
    const command = at < 0 ? [] : call.args.slice(at + 1);
    const flags = new Flags(at < 0 ? call.args : call.args.slice(0, at), {
      valued: '-e --extension -t --type -d --max-depth -E --exclude',
    });
    const [pattern = '', ...starts] = flags.operands;
    const glob = flags.has('-g --glob')
      ? pattern
      : `*${literal(pattern).replace(/\\(.)|[$^]|\.?[*+]|^\.$/g, (_all, kept) => kept ?? '*')}*`.replace(/\*+/g, '*');
    const extension = flags.value('-e --extension');
    const tests = ['-mindepth', '1', '-iname', glob, ...(extension ? ['-name', `*.${extension}`] : [])];
    const action =
      at < 0 ? [] : ['-exec', ...command, ...(command.some((arg) => arg.includes('{}')) ? [] : ['{}']), ';'];
    runFind(call, starts.length > 0 ? starts : ['.'], [...tests, ...action]);
    call.harmless &&= !flags.has('-x -X --exec --exec-batch');
  },
};
