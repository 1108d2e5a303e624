// Walks the syntax tree. Every branch is followed, reachable or not, in each state that the shell may be in.

import type * as Bash from 'unbash';
import { type Function as FunctionNode, forEachChild, type ParsedScript, type SyntaxNode } from 'unbash';
import { shorten } from '../text';
import { EVERYTHING, GLOB, UNKNOWN } from './marks';
import type { Shell } from './shell';
import { Simple } from './simple';
import { anyOf, assign, concatenate, type Outcome, type State, type Stream, silence, TooComplex, union } from './state';
import { type Dialect, readWindows } from './windows';
import { expandFields } from './words';

type Node = Bash.PipelineNode | Bash.AndOr | Bash.Statement | Bash.CompoundList;
type Input = Stream | undefined;

const MAX_SHIFTS = 32;

const sources = new WeakMap<FunctionNode, string>();
const called = new WeakSet<FunctionNode>();

const after = ({ ok, failed }: Outcome): State[] => union(ok, failed);

function either(outcomes: Outcome[]): Outcome {
  if (outcomes.length === 1 && outcomes[0]) return outcomes[0];
  return {
    ok: union(outcomes.flatMap(({ ok }) => ok)),
    failed: union(outcomes.flatMap(({ failed }) => failed)),
    output: anyOf(outcomes.map(({ output }) => output)),
  };
}

/** Whether the function starts itself again in a pipe or in the background. */
function multiplies(node: SyntaxNode, name: string, forked: boolean = false): boolean {
  if (node.type === 'Command') return forked && node.name?.value === name;
  const forks =
    forked || (node.type === 'Statement' && node.background) || (node.type === 'Pipeline' && node.commands.length > 1);
  let found = false;
  forEachChild(node, (child) => {
    found ||= multiplies(child, name, forks);
  });
  return found;
}

export class Walk {
  constructor(
    readonly shell: Shell,
    private readonly source: string,
    private readonly running: FunctionNode[] = [],
    /** Set when a command, in the script or in a function of it, shows that it is meant for a Windows shell. */
    readonly meant: { dialect?: Dialect } = {},
  ) {}

  script(tree: ParsedScript, states: State[], stdin: Input): Outcome {
    const walk = new Walk(this.shell, tree.source ?? this.source, this.running);
    const outcome = walk.toEnd(states, () => walk.sequence(tree.commands, states, stdin, true));
    const { source } = walk;
    const { dialect } = walk.meant;
    if (dialect) for (const state of states) readWindows(this.shell, source.slice(tree.pos, tree.end), dialect, state);
    const [error] = tree.errors ?? [];
    if (error && /depth|nesting/i.test(error.message)) throw new TooComplex('is nested too deeply');
    if (error && !dialect) {
      const target = shorten(source.slice(error.pos).trim() || source, 60);
      this.shell.emit({
        kind: 'hazard',
        rule: 'shell.unparsed',
        verb: `does not parse (${error.message}) at:`,
        target,
      });
    }
    return outcome;
  }

  /** Finds the substitutions in a node that runs nothing itself. */
  visit(node: SyntaxNode, simple: Simple): void {
    if (node.type === 'Script') simple.substitute(node);
    else forEachChild(node, (child) => this.visit(child, simple));
  }

  call(definition: FunctionNode, args: string[], state: State, stdin: Input): Outcome {
    if (this.running.includes(definition)) return { ok: [state], failed: [state], output: () => UNKNOWN };
    called.add(definition);
    const walk = new Walk(this.shell, sources.get(definition) ?? '', [...this.running, definition], this.meant);
    const outcome = walk.node(definition.body, [assign(state, '@', args)], stdin);
    // A function may return from anywhere, so the state before it is one of those after it.
    const states = union(
      [state],
      after(outcome).map((each) => assign(each, '@', state.variables.get('@') ?? [UNKNOWN])),
    );
    return { ok: states, failed: states, output: outcome.output };
  }

  /** Follows a shell to its end, and then what it has put off until then. */
  private toEnd(states: State[], work: () => Outcome): Outcome {
    const { atExit } = this.shell;
    const earlier = atExit.length;
    const outcome = work();
    const last = after(outcome).length > 0 ? after(outcome) : states;
    while (atExit.length > earlier) atExit.pop()?.(last);
    return outcome;
  }

  /** `set -e` counts only at the top of a script: in a condition the shell ignores it. */
  private sequence(nodes: readonly Node[], states: State[], stdin: Input, isTop: boolean = false): Outcome {
    let exitsOnError = false;
    let last: Outcome = { ok: states, failed: [], output: silence };
    let reached = states;
    const outputs: Stream[] = [];
    for (const node of nodes) {
      // What follows an `exit` is judged as if there had been none.
      const next = after(last);
      if (next.length > 0) reached = next;
      last = this.node(node, reached, stdin);
      outputs.push(last.output);
      if (!isTop) continue;
      const text = this.source.slice(node.pos, node.end);
      exitsOnError = exitsOnError ? !text.includes('set +') : /^set -(?:[a-z]*e|o errexit)/.test(text);
      if (exitsOnError && node.type === 'Statement' && node.command.type === 'Command') last = { ...last, failed: [] };
    }
    const hasExited = isTop && after(last).length === 0;
    return { ...last, ...(hasExited && { ok: reached }), output: concatenate(outputs) };
  }

  private node(node: Node, states: State[], stdin: Input): Outcome {
    const apart = ({ output }: Outcome): Outcome => ({ ok: states, failed: states, output });
    this.shell.spend(1);
    switch (node.type) {
      case 'Statement': {
        const outcome = this.node(node.command, states, stdin);
        return node.background ? apart(outcome) : outcome;
      }
      case 'Command': {
        const text = this.source.slice(node.pos, node.end);
        return either(states.map((state) => new Simple(this, state, stdin).run(node, text)));
      }
      case 'AndOr':
        return this.andOr(node, states, stdin);
      case 'Pipeline': {
        const stages: Outcome[] = [];
        for (const command of node.commands) stages.push(this.node(command, states, stages.at(-1)?.output ?? stdin));
        const last = stages.at(-1) ?? { ok: states, failed: states, output: silence };
        if (stages.length > 1) return apart(last);
        return node.prefixes.some(({ type }) => type === 'Negation')
          ? { ...last, ok: last.failed, failed: last.ok }
          : last;
      }
      case 'Redirected':
        return either(
          states.map((state) => {
            const simple = new Simple(this, state, stdin);
            const finish = simple.redirect(node.redirects, this.source.slice(node.pos, node.end));
            return finish(this.node(node.command, [state], simple.stdin));
          }),
        );
      case 'CompoundList':
        return this.shell.nested(() => this.sequence(node.commands, states, stdin));
      case 'BraceGroup':
        return this.node(node.body, states, stdin);
      case 'Subshell':
      case 'Coproc':
        return apart(this.toEnd(states, () => this.node(node.body, states, stdin)));
      case 'If':
        return this.branches(node, states, stdin);
      case 'Case': {
        for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)]) this.inspect(word, states);
        return either([
          this.sequence([], states, stdin),
          ...node.items.map(({ body }) => this.node(body, states, stdin)),
        ]);
      }
      case 'For':
      case 'Select':
        return either(states.map((state) => this.forEach(node, state, stdin)));
      case 'While':
        return this.repeat([node.clause, node.body], states, stdin);
      case 'ArithmeticFor':
        for (const part of [node.initialize, node.test, node.update]) if (part) this.inspect(part, states);
        return this.repeat([node.body], states, stdin);
      case 'Function':
        return apart(this.define(node, states));
      default: {
        const fileTest = /^\[(\[ (?:! )?-[ef] \S+ \])\]$/.exec(this.source.slice(node.pos, node.end))?.[1];
        if (fileTest) return either(states.map((state) => this.shell.script(fileTest, state, stdin)));
        this.inspect(node, states);
        return { ok: states, failed: states, output: silence };
      }
    }
  }

  private inspect(node: SyntaxNode, states: State[]): void {
    for (const state of states) this.visit(node, new Simple(this, state, undefined));
  }

  private andOr({ commands, operators }: Bash.AndOr, states: State[], stdin: Input): Outcome {
    let ok: State[] = [];
    let failed = states;
    const branches: Stream[][] = [];
    for (const [index, command] of commands.entries()) {
      const isAnd = operators[index - 1] === '&&';
      const [entering, passing] = isAnd ? [ok, failed] : [failed, ok];
      const outcome = this.node(command, entering.length > 0 ? entering : passing.length > 0 ? passing : states, stdin);
      ok = isAnd ? outcome.ok : union(ok, outcome.ok);
      failed = isAnd ? union(failed, outcome.failed) : outcome.failed;
      if (!isAnd) branches.push([]);
      branches.at(-1)?.push(outcome.output);
    }
    return { ok, failed, output: anyOf(branches.map(concatenate)) };
  }

  private branches(node: Bash.If, states: State[], stdin: Input): Outcome {
    const outcomes: Outcome[] = [];
    let untaken = states;
    for (const { clause, then } of [node, ...node.elif]) {
      const test = this.node(clause, untaken, stdin);
      outcomes.push(this.node(then, test.ok.length > 0 ? test.ok : untaken, stdin));
      if (test.failed.length > 0) untaken = test.failed;
    }
    return either([...outcomes, this.sequence(node.else ? [node.else] : [], untaken, stdin)]);
  }

  private forEach({ name, wordlist, body }: Bash.For | Bash.Select, state: State, stdin: Input): Outcome {
    const simple = new Simple(this, state, stdin);
    const words = wordlist?.flatMap((word) => expandFields(word, simple)) ?? simple.variable('@') ?? [];
    // A bare glob stays whole, so that a loop over it is still known to cover a whole folder.
    const { files } = this.shell;
    const items = words.flatMap((word) =>
      word.includes(GLOB) && !word.endsWith(EVERYTHING) && !files.sweptBy(word)
        ? files.expand(word, state, false)
        : word,
    );
    let states = [state];
    const outputs: Stream[] = [];
    for (const item of items.length > 0 ? items : [UNKNOWN]) {
      const entering = states.map((each) => assign(each, name.value, [item]));
      const outcome = this.node(body, entering, stdin);
      if (after(outcome).length > 0) states = after(outcome);
      outputs.push(outcome.output);
    }
    return { ok: states, failed: states, output: concatenate(outputs) };
  }

  /** A loop that reads its input runs once for each line. Any other runs again if its first round changed anything, and while it shifts. */
  private repeat(parts: Bash.CompoundList[], states: State[], stdin: Input): Outcome {
    const [clause] = parts;
    const reads = stdin && clause && /\bread\b/.test(this.source.slice(clause.pos, clause.end));
    const lines = reads ? stdin().split('\n').filter(Boolean) : [];
    if (reads && lines.length === 0) return this.sequence(parts, states, silence);
    if (reads) return either(lines.map((line) => this.sequence(parts, states, () => line)));
    const argumentsLeft = (each: State[]): number =>
      Math.max(...each.map(({ variables }) => variables.get('@')?.length ?? 0));
    const rounds = [this.sequence([], states, stdin)];
    for (let entering = states; entering.length > 0; ) {
      const round = this.sequence(parts, entering, stdin);
      const changed = after(round).filter((state) => !entering.includes(state));
      const shifts = argumentsLeft(changed) > 0 && argumentsLeft(changed) < argumentsLeft(entering);
      rounds.push(round);
      entering = rounds.length <= (shifts ? MAX_SHIFTS : 2) ? changed : [];
    }
    return either(rounds);
  }

  /** The body is judged at each call, or as it stands here if nothing visible calls it. */
  private define(definition: FunctionNode, states: State[]): Outcome {
    const name = definition.name.value;
    sources.set(definition, this.source);
    this.shell.functions.set(name, definition);
    if (multiplies(definition.body, name))
      this.shell.emit({ kind: 'hazard', rule: 'fork-bomb', verb: 'multiplies without end the function', target: name });
    this.shell.atExit.push(() => {
      if (called.has(definition)) return;
      for (const state of states) this.call(definition, Array(9).fill(UNKNOWN), state, undefined);
    });
    return { ok: states, failed: states, output: silence };
  }
}
