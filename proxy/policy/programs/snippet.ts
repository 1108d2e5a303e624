// Finds the calls in a snippet of a scripting language, and works out the arguments that are plainly paths or commands.
import { join } from '../paths';
import type { Call } from '../shell/call';
import { UNKNOWN, withGlobs } from '../shell/marks';
import { variableOf } from '../shell/simple';
import { bounded } from '../shell/state';

const TEXT = String.raw`(?:\b[rfb]{1,2})?(?:"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?)|\x60(?:[^\x60\\]|\\.)*\x60?`;

const MAX_ARGUMENTS = 600;
const MAX_DEPTH = 8;
const MAX_VALUES = 100;
/** What a string interpolates stands between these until its value is needed. */
const HOLE = /⟦([^⟦⟧]*)⟧/;
const MODULE = /^(?:os|shutil|subprocess|fs|fs\.promises|child_process)$/;
const MAKES_TEMP = /^[\w.]*(?:mk[ds]temp|tmpdir|gettempdir|mktmpdir|Temporary(?:File|Directory))\w*\(/;

/** The full names that imports stand for: `run` is `subprocess.run` after `from subprocess import run`. */
function importsIn(code: string, moduleAt: (index: string) => string): Map<string, string> {
  const names = new Map<string, string>();
  const whole = (module: string = '', local: string = ''): unknown => MODULE.test(module) && names.set(local, module);
  const members = (module: string = '', list: string = ''): void => {
    for (const item of MODULE.test(module) ? list.split(',') : []) {
      const [name = '', local = name] = item.trim().split(/ as |: ?/);
      names.set(local, `${module}.${name}`);
    }
  };
  for (const [, module, local] of code.matchAll(/\b(os|shutil|subprocess) as (\w+)/g)) whole(module, local);
  for (const [, module, list] of code.matchAll(/\bfrom (\w+) import \(?([\w, ]{1,300})/g)) members(module, list);
  const bindings =
    /\b(?:const|let|var|import(?: \* as)?) (?:\{([\w\s,:]{1,300})\}|(\w+)) ?(?:= ?([\w.]+)(?![\w.(])|from ?«(\d+)»)/g;
  for (const [, list, local, named, index = ''] of code.matchAll(bindings)) {
    if (list) members(named ?? moduleAt(index), list);
    else whole(named ?? moduleAt(index), local);
  }
  return names;
}

interface Found {
  name: string;
  receiver(): string[];
  /** Each argument's values: a list has several. */
  args(): string[][];
}

/** Splits at a separator that lies outside brackets, up to the end of the statement or of the enclosing bracket. */
function splitAt(text: string, separator: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of text) {
    if ('([{'.includes(character)) depth++;
    if (')]}'.includes(character) && --depth < 0) break;
    if (depth === 0 && character === ';') break;
    if (depth === 0 && character === separator) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

export class Snippet {
  /** The commands that Ruby, Perl and PHP run from backticks. */
  readonly backticks: string[] = [];
  private readonly strings: string[] = [];
  /** The source without its strings and comments. */
  readonly code: string;
  private readonly sources = new Map<string, string[]>();
  private readonly imports: Map<string, string>;

  constructor(
    source: string,
    private readonly call: Call,
    private readonly argv: string[],
  ) {
    const isJavaScript = /node|bun|deno|tsx/.test(call.program);
    const tokens = new RegExp(`${TEXT}|${isJavaScript ? '//.*' : '#.*'}|(?:qx|%x)[({].*?[)}]`, 'g');
    const moduleAt = (index: string): string =>
      this.strings[Number(index)]?.replace(/^node:|-extra$/, '').replace('/', '.') ?? '';
    this.code = source
      .replace(/\bunlink <([^<>\s]+)>/g, 'unlink glob("$1")')
      .replace(tokens, (token) => {
        if (/^[#/]/.test(token)) return '';
        const text = token
          .replace(/^(?:[rfb]*("""|'''|["'`])|..[({])|(?:"""|'''|["'`)}])$/g, '')
          .replace(/\\(["'\\])/g, '$1');
        if (!isJavaScript && /^(?:`|qx|%x)/.test(token)) this.backticks.push(text);
        const filled = text.replace(/^(?:r?f|`)/.test(token) ? /\$?\{([^{}]*)\}/g : /#\{([^{}]*)\}/g, '⟦$1⟧');
        // A string is replaced by its number, so that nothing in it is taken for code.
        return `«${this.strings.push(filled) - 1}»`;
      })
      .replace(/\b(?:require|__import__|await import)\(«(\d+)»\)/g, (_all, index) => moduleAt(index))
      .replace(/(?:Bun\.|(?<![\w.]))\$(«\d+»)/g, 'system($1)');
    this.imports = importsIn(this.code, moduleAt);
  }

  *calls(): Generator<Found> {
    // Ruby and Perl need no brackets.
    for (const match of this.code.matchAll(/(?<![\w.])([\w.]{1,80})(?: ?(\()| (?=[«$]|glob|Dir))/g)) {
      const [all, name = '', bracket] = match;
      const after = this.code.slice(match.index + all.length, match.index + all.length + MAX_ARGUMENTS);
      const before = this.code.slice(Math.max(0, match.index - MAX_ARGUMENTS), match.index);
      const owner = (): string =>
        name.startsWith('.') ? (before.split(/[;\n=]|: |print\(/).at(-1) ?? '') : name.replace(/\.?\w+$/, '');
      this.call.shell.spend(1);
      if (/\b(?:def|function|sub) $/.test(before.slice(-10))) continue;
      yield {
        name: name.replace(/^\w+/, (first) => this.imports.get(first) ?? first),
        receiver: () => this.values(owner().trim()),
        args: () => splitAt(bracket ? after : (after.split('\n')[0] ?? ''), ',').map((arg) => this.values(arg)),
      };
    }
  }

  /** The texts that a string may become. */
  private filled(text: string, depth: number): string[] {
    return text.split(HOLE).reduce(
      (texts, piece, index) => {
        const values = index % 2 ? this.values(piece, depth + 1) : [piece];
        const ends = texts.length * values.length > MAX_VALUES ? [UNKNOWN] : values;
        return texts.flatMap((start) => ends.map((end) => bounded(start + end)));
      },
      [''],
    );
  }

  private values(expression: string, depth: number = 0): string[] {
    const { state, shell, look } = this.call;
    const inner = (text: string = ''): string[] => this.values(text, depth + 1);
    const one = (text: string): string => inner(text)[0] ?? UNKNOWN;
    const home = state.remote ? '~' : look.world.home;
    shell.spend(1 + expression.length / 10);
    if (depth > MAX_DEPTH) return [UNKNOWN];
    const text = expression
      .replace(/^(?:mode|path)=|\.(?:resolve|absolute|toString)\(\)$/g, '')
      .replace(/^Dir\[(.*)\]$/, 'glob($1)');
    if (/^«\d+»$/.test(text)) return this.filled(this.strings[Number(text.slice(1, -1))] ?? '', depth);
    if (text.endsWith('.split()')) return one(text.slice(0, -'.split()'.length)).split(/\s+/);
    for (const [operator, glue] of [
      ['+', ''],
      ['/', '/'],
    ] as const) {
      const parts = splitAt(text, operator);
      if (parts.length > 1) return [parts.map(one).join(glue)];
    }
    if (/^[[(].*[\])]$/s.test(text)) return splitAt(text.slice(1), ',').flatMap(inner);
    if (/(?:\.home|homedir)(?:\(\))?$/.test(text)) return [home];
    if (/(?:cwd\(\)|Dir\.pwd)$/.test(text)) return [state.cwd];
    if (MAKES_TEMP.test(text)) return [join(look.world.tempFolders[0] ?? '/tmp', 'tmp.XXXXXX')];
    const setting = /^(?:process\.env\.|(?:os\.environ(?:\.get)?|os\.getenv|\$?ENV)[[({])(«\d+»|\w+)[\])}]?$/.exec(
      text,
    )?.[1];
    if (setting) return variableOf(setting.startsWith('«') ? one(setting) : setting, state, shell) ?? [UNKNOWN];
    const position = /^(?:sys|process)\.argv\[(\d)\]$/.exec(text)?.[1];
    if (position) return [this.argv[Number(position) - 1] ?? UNKNOWN];
    const [, owner, method = '', pattern] = /^(.*\))\.(expanduser|r?glob|iterdir)\((.*)\)$/.exec(text) ?? [];
    if (method === 'expanduser') return [one(owner ?? '').replace(/^~/, () => home)];
    if (owner)
      return [join(one(owner), withGlobs(`${method === 'rglob' ? '**/' : ''}${pattern ? one(pattern) : '*'}`))];
    const [, name = '', list = ''] = /^(?:[\w.]*\.)?(\w+)[( ](.*)$/s.exec(text) ?? [];
    const args = splitAt(list, ',');
    if (/^(?:expanduser|expand_path)$/.test(name)) return [one(args[0] ?? '').replace(/^~/, () => home)];
    if (/^(?:text|SQL|dedent)$/.test(name)) return inner(args[0]);
    if (/^i?glob$/.test(name)) return [withGlobs(one(args[0] ?? ''))];
    if (/^(?:join|resolve|Path|abspath|realpath|str)$/.test(name))
      return [args.map(one).reduce((path, next) => (next.startsWith('/') ? next : join(path, next)), '.')];
    if (/^\w+\.name$/.test(text)) return inner(text.slice(0, -'.name'.length));
    if (!/^\$?\w+$/.test(text)) return [UNKNOWN];
    const sources = this.sources.get(text) ?? this.sourcesOf(text);
    this.sources.set(text, sources);
    return sources.length > 0 ? sources.flatMap(inner) : [UNKNOWN];
  }

  /** The expressions that a variable is set to, or loops over. */
  private sourcesOf(name: string): string[] {
    this.call.shell.spend(this.code.length / 200);
    const variable = name.replace('$', '\\$');
    const sources = [
      ...this.code.matchAll(
        new RegExp(`(?<![\\w.])(?:${variable} ?=(?![=>])|${variable} (?:in|of) )([^;\\n]{1,${MAX_ARGUMENTS}})`, 'g'),
      ),
      ...this.code.matchAll(new RegExp(`\\bwith ([^;\\n]{1,200}?) as ${variable}\\b`, 'g')),
      ...this.code.matchAll(
        new RegExp(`(\\w{0,20}\\[[^[\\]]{1,200}\\])\\.(?:forEach|map|each)[({ |]{1,4}${variable}\\b`, 'g'),
      ),
    ];
    return sources.map(([, source = '']) => splitAt(source, ':')[0] ?? '');
  }
}
