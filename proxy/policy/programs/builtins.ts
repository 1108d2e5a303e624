// The shell's own commands, and the small programs whose output later commands build on.
import { repositoryOf } from '../look/git';
import { join, nameOf, parentOf } from '../paths';
import { isSecretFile } from '../secrets';
import type { Call, Programs } from '../shell/call';
import { isKnown, literal, UNKNOWN } from '../shell/marks';
import { variableOf } from '../shell/simple';
import { assign, bounded } from '../shell/state';

const MAX_SEQUENCE = 100;

function unescapeText(text: string): string {
  return text.replace(/\\(?:x([\da-f]{1,2})|0?([0-7]{2,3})|([nt0\\]))/gi, (_all, hex, octal, letter: string) =>
    letter
      ? ({ t: '\t', '\\': '\\' }[letter] ?? '\n')
      : String.fromCharCode(Number.parseInt(hex ?? octal, hex ? 16 : 8)),
  );
}

/** As `printf` does: the template is used again while values are left. */
function format(template: string, values: string[]): string {
  const rest = values.toReversed();
  let text = '';
  for (let left = -1; rest.length !== left && (left < 0 || rest.length > 0); ) {
    left = rest.length;
    text = bounded(
      text +
        unescapeText(template).replace(/%[-\d.]{0,9}[a-z%]/g, (spec) => (spec === '%%' ? '%' : (rest.pop() ?? ''))),
    );
  }
  return text;
}

/** For a program that changes nothing and opens none of its arguments. */
export function inert(call: Call): void {
  call.harmless = true;
  call.understood = true;
}

export function changeFolder(call: Call, folder: string | undefined): void {
  const { state, files, shell, look } = call;
  const named = folder === undefined ? 'HOME' : folder === '-' ? 'OLDPWD' : undefined;
  const word = named ? (variableOf(named, state, shell)?.[0] ?? UNKNOWN) : (folder ?? '');
  const [cwd = state.cwd] = files.expand(word, state);
  call.uses([word]);
  call.prints('');
  inert(call);
  // Where it may fail, what follows a `;` runs in the old folder.
  const succeeds = state.remote || !isKnown(cwd) || files.isFolder(cwd) || look.kind(cwd) === 'unknown';
  const moved = { ...assign(state, 'OLDPWD', [state.cwd]), cwd, saved: undefined, addedAll: false };
  call.next = { ok: [moved], failed: succeeds ? [] : [state] };
}

/** The stack holds the folders that `pushd` has left, the latest first. */
function pushOrPop(call: Call): void {
  const { state } = call;
  const stack = state.variables.get('DIRSTACK') ?? [];
  const [named] = call.flags().operands;
  const [top = UNKNOWN, ...rest] = stack;
  changeFolder(call, named?.startsWith('+') ? UNKNOWN : (named ?? top));
  const left = call.program === 'popd' ? rest : [state.cwd, ...(named ? stack : rest)].slice(0, MAX_SEQUENCE);
  call.next &&= { ...call.next, ok: call.next.ok.map((each) => assign(each, 'DIRSTACK', left)) };
}

/** `[ -f .env ] || cp .env.example .env` only ever creates the file. */
function test(call: Call): void {
  const { state, look } = call;
  const negated = call.args[0] === '!';
  const [operator = '', word = '', ...rest] = call.args.slice(negated ? 1 : 0);
  printing(() => '')(call);
  if (!/^-[ef]$/.test(operator) || rest.some((arg) => arg !== ']') || !isKnown(word) || !isSecretFile(word)) return;
  const absent = call.path(word);
  if (look.kind(absent) === 'missing') return;
  const [without, within] = [[{ ...state, absent }], [state]];
  call.next = negated ? { ok: without, failed: within } : { ok: within, failed: without };
}

/** A trap may name variables that are set after it, so it is judged again when the shell ends. */
function trap(call: Call): void {
  const { shell, state } = call;
  const [code = ''] = call.flags().operands;
  const isCertain = shell.onlyCertain(() => call.evaluates(code));
  shell.atExit.push((states) => {
    const run = (): void => {
      for (const last of states)
        call.evaluates(code, { ...last, variables: new Map([...state.variables, ...last.variables]) });
    };
    if (isCertain) shell.onlyCertain(run);
    else run();
  });
}

/** The questions that package managers answer with the path of their cache. */
const ASKS_FOR_CACHE = /^(?:config get cache|env GO(?:MOD)?CACHE|--cache|cache dir|store path)$/;

function read(call: Call): void {
  const flags = call.flags({ valued: '-d -n -N -p -t -u -a' });
  const line = call.stdin?.().trim().split('\n')[0] ?? UNKNOWN;
  const names = flags.operands.length > 0 ? flags.operands : [flags.value('-a') ?? 'REPLY'];
  const fields = names.length > 1 && isKnown(line) ? line.split(/\s+/) : [];
  const valueAt = (index: number): string => (names.length > 1 ? (fields[index] ?? UNKNOWN) : line);
  call.becomes(names.reduce((state, name, index) => assign(state, name, [valueAt(index)]), call.state));
  call.harmless = names.every((name) => /^[a-z_]+$/.test(name));
}

function mktemp(call: Call): void {
  const flags = call.flags({ valued: '-p --suffix' });
  const [template] = flags.operands;
  const temp = call.state.remote ? '/tmp' : (call.look.world.tempFolders[0] ?? '/tmp');
  const folder =
    flags.value('-p --tmpdir') ?? (template && !flags.has('-t --tmpdir') ? parentOf(call.path(template)) : temp);
  const path = call.path(join(folder, `tmp.XXXXXX${call.look.freshPaths.length || ''}`));
  call.look.freshPaths.push(path);
  call.files.makeFolder(flags.has('-d --directory') ? path : parentOf(path));
  call.prints(`${path}\n`);
}

function printing(text: (call: Call) => string): (call: Call) => void {
  return (call) => {
    inert(call);
    call.output = () => text(call);
  };
}

export function printsRepository(call: Call, suffix: string = ''): void {
  const { cwd, remote } = call.state;
  call.output = () =>
    remote || !isKnown(cwd) ? UNKNOWN : (repositoryOf(cwd, call.look) ?? call.look.rootOf(cwd) ?? UNKNOWN) + suffix;
}

export const builtins: Programs = {
  'cd chdir': (call) => changeFolder(call, call.flags().operands[0]),
  'pushd popd': pushOrPop,
  exit: (call) => {
    inert(call);
    call.next = { ok: [], failed: [] };
  },
  ': true false return break continue wait sleep umask ulimit': printing(() => ''),
  'test [': test,
  'shopt setopt': (call) => {
    printing(() => '')(call);
    const matchesHidden = call.args.some((arg) => /^(?:dotglob|glob_?dots)$/i.test(arg)) && !call.args.includes('-u');
    if (matchesHidden) call.becomes(assign(call.state, 'BASHOPTS', ['dotglob']));
  },
  'npm pnpm yarn go brew pip pip3 uv': (call) => {
    if (ASKS_FOR_CACHE.test(call.args.join(' '))) call.prints(join(call.look.world.home, `.cache/${call.program}\n`));
  },
  // The parser has already made assignments of their arguments, unless those were quoted.
  'export declare typeset local readonly': (call) => {
    const made = call.args.flatMap((arg) => (/^\w+=/.test(arg) ? [arg.split(/=(.*)/s)] : []));
    call.becomes(made.reduce((state, [name = '', value = '']) => assign(state, name, [value]), call.state));
    call.harmless = made.length === 0 && call.args.every(isKnown);
  },
  unset: (call) => call.becomes(call.flags().operands.reduce((state, name) => assign(state, name, ['']), call.state)),
  set: (call) => {
    const flags = call.flags({ valued: '-o', leading: true });
    if (flags.operands.length > 0 && !flags.operands[0]?.startsWith('+'))
      call.becomes(assign(call.state, '@', flags.operands));
    inert(call);
  },
  shift: (call) =>
    call.becomes(assign(call.state, '@', call.state.variables.get('@')?.slice(Number(call.args[0] ?? 1)) ?? [UNKNOWN])),
  read,
  'mapfile readarray': (call) => {
    const lines = (call.stdin?.() ?? UNKNOWN).split('\n').filter(Boolean);
    call.becomes(assign(call.state, call.flags({ valued: '-d -n' }).operands[0] ?? 'MAPFILE', lines));
  },
  eval: (call) => {
    call.next = call.evaluates(call.args.join(' '));
  },
  trap,
  alias: (call) => {
    for (const arg of call.args) if (arg.includes('=')) call.evaluates(arg.slice(arg.indexOf('=') + 1));
  },
  // The whole environment holds what was sourced into it.
  'env printenv': (call) => call.args.length === 0 && call.reads([...call.shell.sourced]),
  printenv: printing(({ args, state, shell }) => variableOf(args[0] ?? '', state, shell)?.[0] ?? UNKNOWN),
  'source .': (call) => {
    const [file = ''] = call.args;
    const code = file === '/dev/stdin' ? call.stdin?.() : call.files.written.get(call.path(file))?.();
    call.uses([file]);
    if (isSecretFile(file)) call.shell.sourced.add(call.path(file));
    if (code) call.next = call.evaluates(code);
  },
  echo: printing(({ args }) => {
    const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const text = start < 0 ? '' : args.slice(start).join(' ');
    return `${args.slice(0, start).join().includes('e') ? unescapeText(text) : text}\n`;
  }),
  printf: (call) => {
    const flags = call.flags({ valued: '-v', leading: true });
    const [template = '', ...values] = flags.operands;
    const name = flags.value('-v');
    if (name) call.becomes(assign(call.state, name, [format(template, values)]));
    else printing(() => format(template, values))(call);
  },
  seq: printing(({ args }) => {
    const [first = 1, last = Number.NaN] = (args.length === 1 ? ['1', ...args] : args).map(Number);
    const isShort = args.length <= 2 && last - first < MAX_SEQUENCE;
    return isShort ? Array.from({ length: last - first + 1 }, (_each, step) => first + step).join('\n') : UNKNOWN;
  }),
  pwd: printing(({ state }) => `${state.cwd}\n`),
  'which type whereis': printing(({ args }) => `/usr/bin/${args.at(-1)}`),
  'whoami logname': printing(({ look, state }) => (state.remote ? UNKNOWN : nameOf(look.world.home))),
  dirname: printing(
    ({ args }) =>
      parentOf(literal(args.at(-1) ?? '').replace(/(?<=.)\/$/, '')) || (isKnown(args.join()) ? '.' : UNKNOWN),
  ),
  basename: printing(({ args: [path = '', suffix] }) => {
    const name = nameOf(path);
    return suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
  }),
  'realpath readlink': printing((call) =>
    call
      .flags()
      .operands.map((word) => call.path(word))
      .join('\n'),
  ),
  mktemp,
};
