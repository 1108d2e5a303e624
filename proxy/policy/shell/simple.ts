// One simple command: its assignments, words and redirections.
import type { Assignment, Command, ParsedScript, Redirection, SyntaxNode } from 'unbash';
import { Call } from './call';
import { UNKNOWN } from './marks';
import type { Shell } from './shell';
import { assign, type Outcome, type State, type Stream, silence } from './state';
import type { Walk } from './walk';
import { dialectOf } from './windows';
import { type Expander, expandFields, expandText } from './words';

/** Any other upper-case variable may make a harmless program run another, as `PAGER` and `LD_PRELOAD` do. */
const INERT_VARIABLE = /^(?:(?!path$|.*_proxy$)[a-z_][a-z\d_]*|[A-Z]|LC_\w+|LANG|TZ|NO_COLOR|IFS)$/;

/** What is substituted into these goes into the environment, as in `export $(cat .env)`. */
const LOADS_VARIABLES = /^(?:export|env|source|\.)$/;

const PRINTS_NOTHING = /^(?::|true|cat \/dev\/null|echo -n ?|printf )$/;

export function variableOf(name: string, state: State, shell: Shell): string[] | undefined {
  if (/^[1-9]\d*$/.test(name)) return state.variables.get('@')?.slice(Number(name) - 1, Number(name));
  const own = state.variables.get(name === '*' ? '@' : name);
  if (own) return own;
  if (name === 'PWD') return [state.cwd];
  if (name === 'IFS') return [' '];
  if (state.remote) return undefined;
  const { env, home, tempFolders } = shell.look.world;
  const usual =
    name === 'HOME' || name === 'USERPROFILE' ? home : /^(?:TMPDIR|TEMP|TMP)$/.test(name) ? tempFolders[0] : undefined;
  // Text that a verdict quotes must not come from a secret in the environment.
  const value = usual ?? (Object.hasOwn(env, name) && name !== 'OLDPWD' ? env[name] : undefined);
  if (value === undefined) return undefined;
  return [/TOKEN|SECRET|PASSW|KEY$/i.test(name) ? UNKNOWN : value];
}

export class Simple implements Expander {
  readonly windows: boolean;

  constructor(
    private readonly walk: Walk,
    public state: State,
    public stdin: Stream | undefined,
  ) {
    this.windows = walk.shell.look.world.platform === 'win32' && !state.remote;
  }

  variable(name: string): string[] | undefined {
    return variableOf(name, this.state, this.walk.shell);
  }

  define(name: string, value: string): void {
    this.state = assign(this.state, name, [value]);
  }

  substitute(script: ParsedScript | undefined): Stream {
    if (!script) return () => UNKNOWN;
    return this.walk.shell.nested(() => this.walk.script(script, [this.state], this.stdin)).output;
  }

  pipeOf(stream: Stream): string {
    const { written } = this.walk.shell.files;
    const path = `/dev/fd/${63 + written.size}`;
    written.set(path, stream);
    return path;
  }

  visit(node: SyntaxNode): void {
    this.walk.visit(node, this);
  }

  private assignment({ name, value, append, index }: Assignment): void {
    if (!INERT_VARIABLE.test(name)) this.walk.shell.analysis.readOnly = false;
    if (index) this.visit(index);
    const before = append || index ? (this.variable(name) ?? []) : [];
    let values: string[];
    if (value.type === 'ArrayValue')
      values = [...before, ...value.elements.flatMap((word) => expandFields(word, this))];
    else values = index ? [...before, expandText(value, this)] : [(before[0] ?? '') + expandText(value, this)];
    this.walk.shell.spend(values.length);
    this.state = assign(this.state, name, values);
  }

  /** Takes in the input now. Returns the rest of the work, which needs the command's output. */
  redirect(redirects: readonly Redirection[], text: string): (outcome: Outcome, isEmpty?: boolean) => Outcome {
    if (redirects.length === 0) return (outcome) => outcome;
    const call = new Call(this.walk.shell, '', [], text, this.state, undefined);
    const outputs: { targets: string[]; append: boolean; isStdout: boolean }[] = [];
    for (const redirect of redirects) {
      if (redirect.type !== 'Redirect') {
        const source =
          redirect.type === 'HereDoc' ? redirect.body.parts && { parts: redirect.body.parts } : redirect.target;
        const input = source ? expandText(source, this) : redirect.type === 'HereDoc' ? redirect.body.text : '';
        this.stdin = () => input;
        continue;
      }
      const { operator, target, descriptor } = redirect;
      const targets = target ? expandFields(target, this) : [];
      if (operator.endsWith('&') && /^(?:\d*-?)$/.test(targets.join())) continue;
      if (operator.startsWith('<')) {
        call.reads(targets);
        this.stdin = this.walk.shell.once(() => call.files.content(targets[0] ?? '', call.state));
      }
      const isStdout = descriptor?.type !== 'FileDescriptor' || descriptor.value === 1;
      if (operator.includes('>'))
        outputs.push({ targets, append: operator.endsWith('>>') || operator === '<>', isStdout });
    }
    return (outcome, isEmpty) => {
      for (const { targets, append, isStdout } of outputs) {
        call.writes(targets, append ? 'add' : 'replace', isStdout ? outcome.output : undefined);
        if (isEmpty && isStdout && !append) call.deletes(targets, 'empty', false);
      }
      return outputs.some(({ isStdout }) => isStdout) ? { ...outcome, output: silence } : outcome;
    };
  }

  run(node: Command, text: string): Outcome {
    const { shell } = this.walk;
    const argv = node.name ? expandFields(node.name, this) : [];
    for (const arg of node.args) {
      if (arg.type === 'Assignment') {
        this.assignment(arg);
        continue;
      }
      const expand = (): string[] => expandFields(arg, this);
      for (const field of LOADS_VARIABLES.test(argv[0] ?? '') ? shell.unseen(expand) : expand()) argv.push(field);
    }
    const finish = this.redirect(node.redirects, text);
    const outer = this.state;
    for (const prefix of node.prefix) {
      if (prefix.type !== 'Assignment') continue;
      if (node.name) shell.unseen(() => this.assignment(prefix));
      else this.assignment(prefix);
    }
    const { state, stdin } = this;
    const [name] = argv;
    if (name === undefined) return finish({ ok: [state], failed: [], output: stdin ?? silence }, !stdin);

    const dialect = state.remote ? undefined : dialectOf(argv);
    this.walk.meant.dialect ??= dialect;
    const body = shell.functions.get(name);
    if (dialect && !body) return finish({ ok: [outer], failed: [outer], output: () => UNKNOWN });
    const outcome = body ? this.walk.call(body, argv.slice(1), state, stdin) : shell.run(argv, state, stdin, text);
    const printsNothing = node.redirects.length > 0 && argv.length <= 3 && PRINTS_NOTHING.test(argv.join(' '));
    if (state === outer) return finish(outcome, printsNothing);
    // Assignments before a command last only as long as it does.
    const withoutPrefixes = (each: State): State => {
      const variables = new Map(each.variables);
      for (const [key, values] of state.variables) {
        const before = outer.variables.get(key);
        if (values === before || variables.get(key) !== values) continue;
        if (before) variables.set(key, before);
        else variables.delete(key);
      }
      return { ...each, variables };
    };
    const restore = (states: State[]): State[] =>
      states.map((each) => (each === state ? outer : withoutPrefixes(each)));
    return finish({ ...outcome, ok: restore(outcome.ok), failed: restore(outcome.failed) }, printsNothing);
  }
}
