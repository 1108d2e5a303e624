// Programs that show files: whole, in part, or the lines that match.
import type { Read } from '../effects/effect';
import { filesOf } from '../effects/read';
import { hasMatch } from '../look/patterns';
import type { Call, Program, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { isKnown, literal, UNKNOWN } from '../shell/marks';
import { escapeRegExp } from '../text';
import { inert } from './builtins';

interface Reader {
  valued?: string;
  /** The flags that name a file to write. */
  output?: string;
  /** The flags that make it run or change something else. */
  unsafe?: string;
  /** It prints its input's lines, or some of them. */
  passes?: boolean;
}

function input(call: Call, files: string[]): string {
  if (files.length === 0 || files.includes('-')) return call.stdin?.() ?? UNKNOWN;
  return files.map((file) => call.files.content(file, call.state)).join('');
}

function reader({ valued = '', output = '', unsafe = '', passes }: Reader = {}): Program {
  const syntax = { valued: `${valued} ${output}` };
  return (call) => {
    const flags = call.flags(syntax);
    call.reads(flags.operands);
    call.writes(flags.values(output));
    call.harmless = !flags.hasOrStarts(`${unsafe} ${output}`) && (!(unsafe || output) || call.args.every(isKnown));
    if (passes) call.output = () => input(call, flags.operands);
  };
}

/** In a basic regular expression, `(`, `|`, `+` and their like are special only after a backslash. */
function fromBasic(pattern: string): string {
  return pattern.replace(/\\.|[(){}|+?]/g, (token) =>
    token.length === 1 ? `\\${token}` : /[(){}|+?]/.test(token) ? token.slice(1) : token,
  );
}

const SEARCH_VALUES = '-e --regexp -f --file -m --max-count -A -B -C --context --after-context --before-context';
const GREP = { valued: `${SEARCH_VALUES} -d -D --include --exclude --exclude-dir --directories --max-depth` };
const RIPGREP = {
  valued: `${SEARCH_VALUES} -g --glob --iglob -t --type -T --type-not -r --replace -j --threads -M --max-columns -d --max-depth
    -E --encoding --color --sort --type-add --ignore-file --max-filesize --pre --ignore --ignore-dir`,
};
const MAX_SEARCHED = 500;
const NAMES_ONLY = '-l -c -q --files-with-matches --files-without-match --count --quiet --files --name-only';
const TYPES: Record<string, string> = {
  kotlin: 'kt,kts',
  rust: 'rs',
  python: 'py',
  ruby: 'rb',
  yaml: 'yml',
  markdown: 'md',
};

/** What `grep -l` prints. Among many files it is not worth the wait. */
function matchingFiles(call: Call, words: string[], selection: Omit<Read, 'kind' | 'path'>): string {
  const { look, state } = call;
  const { pattern = '', ignoreCase } = selection.matching ?? {};
  const found: string[] = [];
  if (state.remote || !look.world.disk || !isKnown(state.cwd + words.join()) || words.length === 0) return UNKNOWN;
  for (const path of words.flatMap((word) => call.files.expand(word, state))) {
    for (const file of look.kind(path) === 'folder' ? filesOf({ ...selection, kind: 'read', path }, look) : [path]) {
      if (found.push(file) > MAX_SEARCHED) return UNKNOWN;
    }
  }
  return found.filter((file) => look.timeLeft() && hasMatch(look.text(file) ?? '', pattern, ignoreCase)).join('\n');
}

export function search(call: Call, tool: 'grep' | 'rg' | 'git', args: string[] = call.args): void {
  const isRipgrep = tool === 'rg';
  const flags = new Flags(args, isRipgrep ? RIPGREP : GREP);
  const named = flags.has('-e --regexp -f --file --files');
  const patterns = named ? flags.values('-e --regexp') : flags.operands.slice(0, 1);
  const files = flags.operands.slice(named ? 0 : 1);
  const deep =
    tool !== 'grep' ||
    flags.has('-r -R --recursive --dereference-recursive') ||
    flags.value('-d --directories') === 'recurse';
  const paths = files.length > 0 ? files : deep && (!call.stdin || !isRipgrep) ? ['.'] : [];
  call.harmless =
    !flags.has('--pre --hostname-bin -O --open-files-in-pager --pager') && (tool === 'grep' || args.every(isKnown));
  call.understood = true;

  const isExtended = isRipgrep || call.program === 'egrep' || flags.has('-E -P --extended-regexp --perl-regexp');
  const convert = flags.has('-F --fixed-strings') ? escapeRegExp : isExtended ? String : fromBasic;
  const any = patterns
    .flatMap((each) => literal(each).split('\n'))
    .map((each) => convert(each))
    .join('|');
  const pattern = flags.has('-w --word-regexp') ? `\\b(?:${any})\\b` : any;
  const ignoreCase = flags.has('-i --ignore-case -S --smart-case');
  const inverted = flags.has('-v --invert-match');
  const showsAny = inverted || flags.has('-f --file --passthru') || !isKnown(pattern);
  const globs = flags.values('-g --glob --iglob').map(literal);
  const unrestricted = args
    .filter((arg) => /^-u+$/.test(arg))
    .join('')
    .replaceAll('-', '').length;
  const selection = {
    deep,
    matching: { pattern: showsAny ? '' : pattern, ignoreCase },
    include: [
      ...flags.values('--include').map(literal),
      ...globs.filter((glob) => !glob.startsWith('!')),
      ...flags.values('-t --type').map((type) => `*.{${type},${TYPES[type] ?? `${type}x`}}`),
    ],
    exclude: [
      ...flags.values('--exclude --exclude-dir --ignore --ignore-dir').map(literal),
      ...globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)),
    ],
    skipsHidden: isRipgrep && !flags.has('--hidden -.') && unrestricted < 2,
    skipsIgnored: tool !== 'grep' && !flags.has('--no-ignore --no-ignore-vcs --no-index') && unrestricted < 1,
  };
  if (flags.has(NAMES_ONLY) || (!isRipgrep && flags.has('-L'))) {
    call.uses(paths);
    if (flags.has('-l --files-with-matches')) call.output = () => matchingFiles(call, paths, selection);
    return;
  }
  call.reads(paths, selection);
  if (paths.length > 0 || flags.has('-o --only-matching')) return;
  // As a filter it passes on the lines that match, and those that stand for names not yet known.
  const keeps = (line: string): boolean =>
    line !== literal(line) || !isKnown(line) || hasMatch(line, pattern, ignoreCase) !== inverted;
  call.output = () =>
    input(call, [])
      .split('\n')
      .filter((line) => call.look.timeLeft() && keeps(line))
      .join('\n');
}

const SED_OUTPUT = /(?:^|[;{]|\/[gip]{0,3})w ([\w./~-]+)$/gm;
const AWK_OUTPUT = /\bprintf?\b[^;{}>\n]{0,200}> ?"([^"]+)" ?(?:[;}]|$)/gm;

/** `sed`, `awk` and `jq` take a program first, unless a flag gives it. */
function scripted(valued: string, given: string, isHarmless: (script: string) => boolean, inPlace?: RegExp): Program {
  return (call) => {
    const edits = call.args.some((arg) => inPlace?.test(arg));
    // The suffix of `-i.bak` is no group of flags, and macOS writes `-i ''`.
    const args = call.args
      .filter((arg, at) => !(arg === '' && call.args[at - 1] === '-i'))
      .map((arg) => arg.replace(/^(-[a-zA-Z]*?i)\W.*/, '$1'));
    const flags = new Flags(args, { valued: `${valued} ${given}` });
    const scripts = flags.has(given) ? flags.values(given) : flags.operands.slice(0, 1);
    const files = flags.operands.slice(flags.has(given) ? 0 : 1);
    if (edits && /^(?:(?:1,\$)?d)?$/.test(scripts.join().trim()) && !flags.has('-f --file'))
      call.deletes(files, 'empty', false);
    if (edits) call.writes(files, 'add');
    else call.reads(files);
    for (const [, code = ''] of scripts.join().matchAll(/\bsystem\("((?:[^"\\]|\\.)*)"/g))
      call.evaluates(code.endsWith(' ') ? code + UNKNOWN : code);
    const output = /^g?sed$/.test(call.program) ? SED_OUTPUT : AWK_OUTPUT;
    for (const [, file = ''] of scripts.join('\n').matchAll(output)) call.writes([file]);
    call.harmless = !edits && !flags.has('-f --file') && call.args.every(isKnown) && scripts.every(isHarmless);
  };
}

const PRINTING_SED =
  /^(?:\s*(?:(?:\d+|\$|\/[^/\n]*\/)(?:,(?:\+?\d+|\$|\/[^/\n]*\/))?)?(?:[pdq=]|s\/[^/\n]*\/[^/\n]*\/[gip]*)(?:;|$))+$/;

function ls(call: Call): void {
  const flags = call.flags({ valued: '-I --ignore -w' });
  const paths = flags.operands.length > 0 ? flags.operands : ['.'];
  call.uses(paths);
  inert(call);
  if (flags.has('-l -R') || call.state.remote) return;
  const contentOf = (word: string): string[] => {
    const path = call.path(word);
    if (flags.has('-d') || !call.files.isFolder(path)) return [word];
    return call.look.list(path).flatMap(({ name }) => (name.startsWith('.') && !flags.has('-a -A') ? [] : name));
  };
  call.output = () => paths.flatMap(contentOf).join('\n');
}

function base64(call: Call): void {
  const flags = call.flags({ valued: '-w -i -o --output' });
  const files = [...flags.operands, ...flags.values('-i')];
  call.reads(files);
  call.writes(flags.values('-o --output'));
  call.harmless = true;
  if (!flags.has('-d -D --decode')) return;
  call.output = () => {
    const text = input(call, files);
    return isKnown(text) ? Buffer.from(text, 'base64').toString() : text;
  };
}

export const readers: Programs = {
  'cat tac': reader({ passes: true }),
  'head tail': reader({ valued: '-n -c --lines --bytes', passes: true }),
  sort: reader({ valued: '-k -t -S -T', output: '-o --output', unsafe: '--compress-program', passes: true }),
  'uniq xxd': (call) => {
    const { operands } = call.flags({ valued: call.program === 'uniq' ? '-f -s -w' : '-s -l -c -g' });
    call.reads(operands.slice(0, 1));
    call.writes(operands.slice(1));
    call.harmless = call.args.every(isKnown);
    if (call.program === 'uniq') call.output = () => input(call, operands.slice(0, 1));
  },
  'nl od hexdump strings rev fold fmt expand paste join comm column pr base32 zcat bzcat xzcat': reader(),
  'less more bat batcat view zless hexyl xclip': (call) => call.reads(call.flags().operands),
  cut: reader({ valued: '-d -f -c -b' }),
  iconv: reader({ valued: '-f -t', output: '-o --output' }),
  'diff sdiff colordiff': (call) => {
    const flags = call.flags({ valued: '-x --exclude -U -I' });
    if (flags.has('-q --brief')) call.uses(flags.operands);
    else call.reads(flags.operands, { deep: flags.has('-r --recursive'), exclude: flags.values('-x --exclude') });
    call.harmless = call.program === 'diff';
  },
  base64,
  'grep egrep fgrep zgrep ggrep': (call) => search(call, 'grep'),
  'rg ag ack': (call) => search(call, 'rg'),
  'sed gsed': scripted(
    '-l',
    '-e --expression -f --file',
    (script) => script.length < 500 && PRINTING_SED.test(script),
    /^(?:-[nErsuz]*i|--in)/,
  ),
  'awk gawk mawk': scripted('-F -v -i', '-f --file', (script) => !/system|getline|@|[>|]/.test(script), /^inplace$/),
  jq: scripted('--arg --argjson --indent', '-f --from-file', () => true),
  yq: scripted('-o -p', '--from-file', () => false, /^(?:-i|--inplace)$/),
  ls,
  'wc stat du df cmp cksum md5 md5sum shasum sha1sum sha256sum sha512sum lsblk': (call) => {
    call.harmless = true;
  },
  'tree file': (call) => {
    call.harmless = call.args.every(isKnown) && !call.flags().has('-o -R -C --compile');
  },
  'date hostname': (call) => {
    call.harmless = call.args.every((arg) => /^(?:\+|-[uIR]$)/.test(arg));
  },
  'id uname uptime nproc free ps pgrep lsof expr tr locale groups tty sw_vers yes': inert,
};
