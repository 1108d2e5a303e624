// The analysis of one command line: it collects the effects, hands each simple command to its program's entry, and
// keeps the work within its limits.
import { type Function as FunctionNode, type ParsedScript, parse } from 'unbash';
import type { Analysis } from '../analysis';
import type { Effect, Invocation } from '../effects/effect';
import { CannotLook, type Look } from '../look/look';
import { inTime } from '../look/patterns';
import { nameOf } from '../paths';
import { isStream } from '../places';
import { programFor } from '../programs';
import { shorten } from '../text';
import { Call } from './call';
import { Files } from './files';
import { programName } from './flags';
import { DOWNLOADED, GLOB, isKnown, literal, UNKNOWN } from './marks';
import { bounded, type Outcome, type State, type Stream, silence, TooComplex } from './state';
import { Walk } from './walk';
import { dialectOfText, readWindows } from './windows';

const MAX_BYTES = 2 ** 20;
const MAX_DEPTH = 32;
const MAX_BRACKETS = 1000;
const LONG_TEXT = 4000;
const MAX_STEPS = 300_000;
/** Text that is parsed again, by `eval` and its like, counts as a step for each so many characters. */
const CHARACTERS_A_STEP = 32;
const SYSTEM_PROGRAM = /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/)?[^/\\]+$/;

/** A commit message that was cut off before its closing quote is still only text. What it substitutes is judged. */
function withMessageClosed(code: string, { errors = [] }: ParsedScript): string | undefined {
  const [error] = errors;
  if (errors.length !== 1 || error?.message !== 'unterminated double quote') return undefined;
  const isMessage = /\bgit commit(?: -[\w-]+)* -a?m $/.test(code.slice(Math.max(0, error.pos - 80), error.pos));
  return isMessage ? `${code}"` : undefined;
}

/** Spares the parser a text whose substitutions open without end. No real text comes near this depth. */
function refuseDeepBrackets(code: string): void {
  if (!/[$<>]\(/.test(code)) return;
  let depth = 0;
  for (const [bracket] of code.matchAll(/[()]/g)) {
    depth = Math.max(0, depth + (bracket === '(' ? 1 : -1));
    if (depth > MAX_BRACKETS) throw new TooComplex('is nested too deeply');
  }
}

export class Shell {
  readonly analysis: Analysis = { effects: [], invocations: [], readOnly: true };
  readonly files: Files;
  readonly functions = new Map<string, FunctionNode>();
  /** What is judged when the shell ends, in the states that it ends in: traps, and functions that nothing called. */
  readonly atExit: ((states: State[]) => void)[] = [];
  /** The secrets that have been loaded into the environment. */
  readonly sourced = new Set<string>();
  lastUrl: string | undefined;
  private readonly dataFolderName: string;
  private depth = 0;
  private steps = 0;

  constructor(readonly look: Look) {
    this.files = new Files(look);
    this.dataFolderName = nameOf(look.world.dataFolder).toLowerCase();
  }

  emit(effect: Effect): void {
    this.spend(1);
    this.analysis.effects.push(effect);
    if (
      effect.kind !== 'read' &&
      effect.kind !== 'use' &&
      !(effect.kind === 'write' && isStream(effect.path) && !/tcp|udp/.test(effect.path))
    ) {
      this.analysis.readOnly = false;
    }
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new TooComplex(`takes more than ${MAX_STEPS} steps to follow`);
  }

  nested<Result>(work: () => Result): Result {
    if (this.depth >= MAX_DEPTH) throw new TooComplex(`is nested more than ${MAX_DEPTH} levels deep`);
    this.depth++;
    try {
      return work();
    } finally {
      this.depth--;
    }
  }

  /** Keeps only the effects on paths that are known, and says whether those were all. */
  onlyCertain(work: () => void): boolean {
    const { effects } = this.analysis;
    const known = effects.length;
    work();
    const found = effects.splice(known);
    for (const effect of found) if (!('path' in effect) || isKnown(effect.path)) effects.push(effect);
    return effects.length === known + found.length;
  }

  /** A secret that only passes into a program's environment is used, not shown. */
  unseen<Result>(work: () => Result): Result {
    const { effects, invocations } = this.analysis;
    const [known, started] = [effects.length, invocations.length];
    const result = work();
    const isPlain = (call: Invocation): boolean =>
      /^(?:cat|e?grep|sed|cut|tr|xargs|echo|head|gh|gcloud)$/.test(call.program);
    if (!invocations.slice(started).every(isPlain) || effects.slice(known).some(({ kind }) => kind === 'write'))
      return result;
    for (const effect of effects.splice(known)) {
      const isLoaded = effect.kind === 'read' && nameOf(effect.path).includes('.env');
      if (isLoaded) effects.push({ ...effect, kind: 'use' });
      else if (effect.kind !== 'hazard' || effect.rule !== 'secret.print') effects.push(effect);
    }
    return result;
  }

  /** A stream that is worked out at most once. One that depends on itself, as in `cat a >> a`, is unknown. */
  once(stream: Stream): Stream {
    let text: string | undefined;
    return () => {
      if (text !== undefined) return text;
      text = UNKNOWN;
      try {
        text = bounded(stream());
      } catch (error) {
        if (!(error instanceof CannotLook)) throw error;
      }
      return text;
    };
  }

  /** Follows shell code. Agents on Windows send PowerShell by the same routes, so that is recognised here. */
  script(code: string, state: State, stdin: Stream | undefined): Outcome {
    this.spend(code.length / CHARACTERS_A_STEP);
    if (code.length <= LONG_TEXT) return this.follow(code, state, stdin);
    refuseDeepBrackets(code);
    // On some other long texts, such as here-documents that open without end, the parser would take minutes.
    const outcome = inTime(this.look.allowedMs, () => this.follow(code, state, stdin));
    if (!outcome) throw new TooComplex('takes too long to read');
    return outcome;
  }

  private follow(code: string, state: State, stdin: Stream | undefined): Outcome {
    const tree = parse(code);
    const dialect = tree.errors?.length ? dialectOfText(code, this.look.world.platform) : undefined;
    if (dialect) return readWindows(this, code, dialect, state);
    const closed = tree.errors?.length ? withMessageClosed(code, tree) : undefined;
    return new Walk(this, closed ?? code).script(closed ? parse(closed) : tree, [state], stdin);
  }

  /** Follows one simple command whose words are expanded. */
  run(
    argv: string[],
    state: State,
    stdin: Stream | undefined,
    text: string = argv.join(' '),
    entry = programFor,
  ): Outcome {
    const [word, ...args] = argv;
    if (word === undefined) return { ok: [state], failed: [], output: silence };
    this.spend(1 + (args.length + state.cwd.length) / CHARACTERS_A_STEP);
    const [path = word] = word.includes(GLOB) ? this.files.expand(word, state, false) : [];
    const call = new Call(this, programName(literal(path)), args, text, state, stdin);
    this.analysis.invocations.push(call);

    const script = word.includes('/') ? this.files.written.get(call.path(word))?.() : undefined;
    if (word.startsWith(DOWNLOADED) || script === DOWNLOADED) call.runsDownload();
    else if (script && /^(?:#!.*sh\b|(?!#!))/.test(script) && script !== UNKNOWN) call.evaluates(script);
    // Whatever `$RM` is, `-rf` says what it is for.
    else entry(isKnown(call.program) || !/^-(?:rf|fr)$/i.test(args[0] ?? '') ? call.program : 'rm')?.(call);

    if (!call.harmless || !SYSTEM_PROGRAM.test(word) || !isKnown(word)) this.analysis.readOnly = false;
    if (!call.understood) call.uses(this.namingDataFolder(argv, state));
    return { ok: call.next?.ok ?? [state], failed: call.next?.failed ?? [state], output: this.once(call.output) };
  }

  /** What a program does with its arguments may be unknown, but it has no business in the guard's data folder. */
  private namingDataFolder(argv: string[], { cwd }: State): string[] {
    const name = this.dataFolderName;
    const suspects = argv.filter(
      (arg) => !arg.includes('\n') && (arg.includes(GLOB) ? arg.includes('/.') : arg.toLowerCase().includes(name)),
    );
    const paths = suspects.map((arg) => arg.replace(/^(?:-*[\w.-]+=|@|file:(?:\/\/)?)/, ''));
    return cwd.toLowerCase().includes(name) ? ['.', ...paths] : paths;
  }
}

export function analyseCommand(command: string, cwd: string, look: Look): Analysis {
  const shell = new Shell(look);
  try {
    if (Buffer.byteLength(command) > MAX_BYTES) throw new TooComplex('is larger than 1 MiB');
    // Text pasted from Windows has CRLF line ends, and may start with a byte order mark.
    const code = command.replace(/^\uFEFF|\r(?=\n|$)|\0/g, '');
    shell.script(code, { cwd, variables: new Map() }, undefined);
  } catch (error) {
    // The parser and lazy streams recurse, and a stack overflow is a RangeError.
    if (!(error instanceof TooComplex || error instanceof CannotLook || error instanceof RangeError)) throw error;
    const verb = `cannot be checked, because ${error instanceof TooComplex ? 'it ' : ''}${error.message}:`;
    shell.analysis.effects.push({ kind: 'hazard', rule: 'shell.too-complex', verb, target: shorten(command, 60) });
    shell.analysis.readOnly = false;
  }
  return shell.analysis;
}
