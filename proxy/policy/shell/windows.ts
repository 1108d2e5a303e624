// PowerShell and cmd. No parser for them is good enough, so this only splits a line into commands and words, which is
// enough to recognise the common destructive forms.
import { expandHome } from '../paths';
import { programFor } from '../programs';
import { windowsProgramFor } from '../programs/windows';
import { isSecretFile } from '../secrets';
import { DOWNLOADED, UNKNOWN, withGlobs } from './marks';
import type { Shell } from './shell';
import { variableOf } from './simple';
import { assign, bounded, type Outcome, type State, type Stream } from './state';

export type Dialect = 'powershell' | 'cmd';

const CMDLET =
  '(?:Get|Set|New|Remove|Clear|Format|Copy|Move|Rename|Invoke|Out|Add|Test|Write|Select|Where|ForEach|Start|Stop|Restart|Initialize|Push|Pop)-[a-z]+';
const IS_CMDLET = new RegExp(`^(?:${CMDLET}|iex|iwr|irm|gci|ri)$`, 'i');
const HAS_CMDLET = new RegExp(`(?:^|[\\s(;|{=])(?:${CMDLET}|iex)\\b|\\$env:|\\[[\\w.]{1,40}\\]::`, 'i');

const TOKENS: Record<Dialect, RegExp> = {
  powershell:
    /@'[\s\S]*?\n'@|@"[\s\S]*?\n"@|#.*|&&|\|\||\d?>>?(?:&\d)?|[;|&\n(){},]|(?:'[^']*'|"(?:[^"`]|`[\s\S])*"|\$\{[\w:]+\}|`[\s\S]|[^\s;|(){},'">&])+/g,
  cmd: /&&|\|\||\d?>>?(?:&\d)?|[&|\n()]|(?:"[^"]*"?|\^.|[^\s&|()">])+/g,
};

const POWERSHELL_SYNTAX =
  /(?:^|; ?)(?:& [\w."'$]|(?:if|foreach|while) ?\((?:\$\w|-not )[^\n]{0,200}\) ?\{|\$\w+ ?= ?@[({])/im;
const CMD_SYNTAX = /(?:^|& ?)@?(?:if (?:not )?(?:exist|errorlevel|defined) |for (?:\/\w ){0,2}%%?\w in )/im;

/** Asked of text that bash cannot parse. */
export function dialectOfText(code: string, platform: NodeJS.Platform): Dialect | undefined {
  if (CMD_SYNTAX.test(code)) return 'cmd';
  const isLikely = platform === 'win32' && /\w\\|[@&] ?[({"']|\) ?\{/.test(code);
  return isLikely || HAS_CMDLET.test(code) || POWERSHELL_SYNTAX.test(code) ? 'powershell' : undefined;
}

/** The Windows shell that a command, as bash reads it, must have been meant for. */
export function dialectOf([name = '', ...args]: string[]): Dialect | undefined {
  if (IS_CMDLET.test(name) || (/^(?:%|\?|try|foreach)$/.test(name) && args[0]?.startsWith('{'))) return 'powershell';
  if (
    /^(?:rm|del|rmdir|rd|erase)$/i.test(name) &&
    args.some((arg) => /^-(?:rec(?:urse)?|fo|force|path|literalpath)$/i.test(arg))
  )
    return 'powershell';
  if (/^(?:del|rd|erase|robocopy|xcopy|copy|move|ren|icacls|takeown|findstr)$/i.test(name)) return 'cmd';
  if (/^rmdir$/i.test(name) && args.some((arg) => /^(?:\/[sq])+$/i.test(arg))) return 'cmd';
  // Bash's `type` takes the name of a command, cmd's that of a file.
  if (name === 'type' && args.length === 1 && isSecretFile(args.join())) return 'cmd';
  return undefined;
}

function expand(token: string, dialect: Dialect, state: State, shell: Shell): string {
  const variable = (name: string): string => {
    const key = name.replace(/^env:/i, '').toUpperCase();
    const usual = {
      NULL: '/dev/null',
      TRUE: 'true',
      FALSE: 'false',
      CD: state.cwd,
      HOMEPATH: shell.look.world.home,
      PROFILE: `${shell.look.world.home}/Documents/PowerShell/profile.ps1`,
      SYSTEMROOT: 'C:/Windows',
      WINDIR: 'C:/Windows',
      SYSTEMDRIVE: 'C:',
      PROGRAMFILES: 'C:/Program Files',
    }[key];
    return usual ?? variableOf(key, state, shell)?.join('\n') ?? UNKNOWN;
  };
  if (dialect === 'cmd')
    return bounded(
      token.replace(/%(\w+)%|%?(%\w)|\^(.)|"/g, (_all, name, counter, kept) =>
        (name ?? counter) ? variable(name ?? counter) : (kept ?? ''),
      ),
    );
  const text = token
    .replace(/\.FullName$/i, '')
    .replace(
      /'([^']*)'|"(?:[^"`]|`[\s\S])*"|[^'"]+/g,
      (piece, single) =>
        single ??
        piece.replace(/\$\{?((?:env:)?\w+)\}?|`([\s\S])|"/gi, (_all, name, kept) =>
          name ? variable(name) : (kept ?? ''),
        ),
    );
  return bounded(expandHome(text, variable('HOME')));
}

/** A path as the analyser takes it. Windows programs expand their own wildcards, quoted or not. */
export function windowsPath(word: string): string {
  return withGlobs(word.replaceAll('\\', '/'));
}

export function readWindows(shell: Shell, code: string, dialect: Dialect, start: State): Outcome {
  const tokens = (code.match(TOKENS[dialect]) ?? []).reverse();
  let state = start;
  shell.spend(tokens.length);

  const run = (words: string[], stdin: Stream | undefined): Stream | undefined => {
    const argv = words.slice(
      dialect === 'cmd' && /^if$/i.test(words[0] ?? '')
        ? /^not$/i.test(words[1] ?? '')
          ? 4
          : 3
        : /^(?:do|call)$/i.test(words[0] ?? '')
          ? 1
          : 0,
    );
    if (argv.length === 0) return stdin;
    if (argv.includes(DOWNLOADED) && !/^(?:iex|invoke-expression)$/i.test(argv[0] ?? '')) return () => DOWNLOADED;
    const outcome = shell.run(
      argv,
      state,
      stdin,
      argv.join(' '),
      (name) => windowsProgramFor(name) ?? programFor(name),
    );
    state = outcome.ok[0] ?? state;
    // A bare string or variable prints itself.
    return argv.length === 1 && /[\\/\s\uFDD0]/.test(argv[0] ?? '') ? () => argv.join() : outcome.output;
  };

  /** Reads up to a closing bracket, and gives what the last command prints. */
  const block = (): Stream => {
    let words: string[] = [];
    let piped: Stream | undefined;
    let last: Stream | undefined;
    let assigned: string | undefined;
    /** The statement starts with a string, a variable or a list, so it is a value and runs nothing. */
    let isValue = false;
    let isCalled = false;
    const finish = (): void => {
      const value = words.length > 0 && (isValue || (words.length === 1 && assigned)) ? words.join('\n') : undefined;
      last = value === undefined ? (run(words, piped) ?? last) : () => value;
      [isValue, isCalled] = [false, false];
      words = [];
    };
    const end = (): void => {
      finish();
      if (assigned) state = assign(state, assigned, [last?.() ?? UNKNOWN]);
      [piped, assigned] = [undefined, undefined];
    };
    for (let token = tokens.pop(); token !== undefined && token !== ')' && token !== '}'; token = tokens.pop()) {
      const assignment = words.length === 0 ? /^\$(?:env:)?(\w+)(?:=(.*))?$/is.exec(token) : null;
      if (words.length === 0 && dialect === 'powershell') isValue = !isCalled && /^['"$@]/.test(token);
      if (/^%%?\w$/.test(token) && /^in$/i.test(tokens.at(-1) ?? '')) {
        const items = tokens.splice(Math.max(0, tokens.lastIndexOf(')'))).slice(1, -2);
        state = assign(
          state,
          token.slice(-2).toUpperCase(),
          items.map((item) => expand(item, dialect, state, shell)),
        );
        words = [];
      } else if (assignment && (assignment[2] !== undefined || /^(?:=|in)$/.test(tokens.at(-1) ?? ''))) {
        assigned = assignment[1]?.toUpperCase();
        if (assignment[2] === undefined) tokens.pop();
        else if (assignment[2]) tokens.push(assignment[2]);
      } else if (token === '(' || token === '{') {
        if (piped) state = assign(state, '_', [piped().trim()]);
        const inner = shell.nested(block)();
        if (/^(?:if|elseif|else|foreach|for|while|try|catch|finally)$/i.test(words[0] ?? '')) words = [];
        else if (token === '(')
          words = [...words.filter((word) => word !== '$' && word !== '@'), ...inner.split('\n').filter(Boolean)];
      } else if (token === '|') {
        finish();
        piped = last;
      } else if (/^(?:[;&\n]|&&|\|\|)$/.test(token)) {
        end();
        isCalled = token === '&';
      } else if (/^\.Delete$/i.test(token)) [words, isValue] = [['Remove-Item', ...words], false];
      else if (/^\d?>>?$/.test(token)) {
        const target = expand(tokens.pop() ?? '', dialect, state, shell);
        if (!/^(?:nul|\/dev\/null)$/i.test(target))
          run([token.endsWith('>>') ? 'Add-Content' : 'Out-File', target], undefined);
      } else if (/^\.Download(?:String|Data)$/i.test(token)) words.push(DOWNLOADED);
      else if (!/^(?:[#,]|\d?>)/.test(token)) words.push(expand(token, dialect, state, shell));
    }
    end();
    return last ?? (() => UNKNOWN);
  };

  let output = block();
  while (tokens.length > 0) output = block();
  shell.analysis.readOnly = false;
  return { ok: [start], failed: [start], output };
}
