// Expands a word as the shell does: braces, `~`, variables, substitutions, splitting and quotes. Globs are only marked.
import {
  type ParameterExpansionPart,
  type ParsedScript,
  parse,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { globMatcher } from '../look/patterns';
import { GLOB, isKnown, literal, UNKNOWN, withGlobs } from './marks';
import { bounded, type Stream, TooComplex } from './state';

export interface Expander {
  variable(name: string): string[] | undefined;
  define(name: string, value: string): void;
  /** Judges a nested script, and gives what it prints. */
  substitute(script: ParsedScript | undefined): Stream;
  /** The path under which a program finds a stream, as with `<(…)`. */
  pipeOf(stream: Stream): string;
  /** Judges the substitutions in a node whose value does not matter. */
  visit(node: SyntaxNode): void;
  /** Backslashes in an unquoted path are separators. */
  windows: boolean;
}

/** Stands between the fields of one word while it is put together. */
const SPLIT = '\uFDD3';
const MAX_FIELDS = 10_000;
const MAX_TRIMMED = 1000;

function split(text: string, shell: Expander): string {
  const [separators = ''] = shell.variable('IFS') ?? [];
  const spaced = isKnown(separators)
    ? [...separators].reduce((sofar, each) => sofar.replaceAll(each, ' '), text)
    : text;
  return withGlobs(spaced).replace(/[ \t\r\n]+/g, SPLIT);
}

function trim(value: string, operator: string, pattern: string): string {
  if (!isKnown(value) || value.length > MAX_TRIMMED) return UNKNOWN;
  const matches = globMatcher(literal(pattern));
  const lengths = Array.from({ length: value.length }, (_each, index) => index + 1);
  if (operator.length === 2) lengths.reverse();
  if (operator.startsWith('#')) return value.slice(lengths.find((length) => matches(value.slice(0, length))) ?? 0);
  return value.slice(0, value.length - (lengths.find((length) => matches(value.slice(-length))) ?? 0));
}

function parameter(part: ParameterExpansionPart, shell: Expander): string[] {
  const { parameter: name, index, prefix, operation } = part;
  const position = index && expandText(index, shell);
  const all = shell.variable(name);
  const whole = name === '@' || name === '*' || position === '@' || position === '*';
  const values = whole ? all : all && [all[Number(position ?? 0)] ?? UNKNOWN];
  if (operation?.type === 'Default') {
    const other = expandText(operation.operand, shell);
    const isSet = values !== undefined && (values.join('') !== '' || !operation.operator.startsWith(':'));
    if (operation.operator.endsWith('+')) return [isSet ? other : ''];
    if (isSet) return values;
    if (operation.operator.endsWith('=')) shell.define(name, other);
    return [operation.operator.endsWith('?') ? UNKNOWN : other];
  }
  if (operation?.type === 'Remove') {
    const pattern = expandText(operation.operand, shell);
    return (values ?? [UNKNOWN]).map((value) => trim(literal(value), operation.operator, pattern));
  }
  if (operation?.type === 'Replace') {
    const [pattern, replacement] = [expandText(operation.pattern, shell), expandText(operation.replacement, shell)];
    if (!values || !pattern || pattern.includes(GLOB) || !/^\/\/?$/.test(operation.operator)) return [UNKNOWN];
    return values.map((value) => {
      const [first = '', ...rest] = value.split(pattern);
      if (rest.length * replacement.length > MAX_FIELDS * 100) return UNKNOWN;
      return rest.length > 0
        ? first + replacement + rest.join(operation.operator === '//' ? replacement : pattern)
        : first;
    });
  }
  if (operation) shell.visit(operation);
  if (prefix === '!') return shell.variable(values?.[0] ?? '') ?? [UNKNOWN];
  return operation || prefix ? [UNKNOWN] : (values ?? [UNKNOWN]);
}

/** `quoted` text is neither split nor globbed. */
function expandPart(part: WordPart, shell: Expander, quoted: boolean): string {
  const values = (found: string[]): string =>
    quoted ? found.join(SPLIT) : found.map((each) => split(each, shell)).join(SPLIT);
  switch (part.type) {
    case 'Literal':
      return quoted ? part.value : unescaped(part, shell);
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, shell, true);
    case 'SimpleExpansion': {
      const name = part.text.slice(1);
      const found = shell.variable(name) ?? [UNKNOWN];
      return values(name === '@' ? found : name === '*' ? [found.join(' ')] : found.slice(0, 1));
    }
    case 'ParameterExpansion':
      return values(parameter(part, shell));
    case 'CommandExpansion':
      return values([shell.substitute(part.script)().trimEnd()]);
    case 'ProcessSubstitution':
      return shell.pipeOf(shell.substitute(part.script));
    case 'ArithmeticExpansion':
      shell.visit(part);
      return UNKNOWN;
    case 'BraceExpansion':
      shell.visit(part);
      return part.text;
    default:
      shell.visit(part);
      return GLOB + part.text + GLOB;
  }
}

function unescaped({ text, value }: { text: string; value: string }, shell: Expander): string {
  return shell.windows && /^\w:\\|.\\[\w.]|^\\[\w.].*\\/.test(text) ? text : value;
}

function expandParts(parts: readonly WordPart[], shell: Expander, quoted: boolean): string {
  return parts.reduce((text, part) => bounded(text + expandPart(part, shell, quoted)), '');
}

function expandWhole(word: Word, shell: Expander, quoted: boolean): string {
  const text = word.parts ? expandParts(word.parts, shell, quoted) : unescaped(word, shell);
  // Bash also expands the tilde in an argument such as `of=~/file`.
  const tilde = /^(\w+=)?~([\w.+-]*)(?=[/\\]|$)/.exec(word.text);
  if (!tilde) return text;
  const [all, name = '', user] = tilde;
  const known = { '': 'HOME', '+': 'PWD', '-': 'OLDPWD' }[user ?? ''];
  const home = known ?? (shell.variable('HOME')?.[0]?.endsWith(`/${user}`) ? 'HOME' : undefined);
  const folder = home ? (shell.variable(home)?.[0] ?? UNKNOWN) : user === 'root' ? '/root' : `/home/${user}`;
  return name + folder + text.slice(all.length);
}

/** One string, as in an assignment or a here-document. */
export function expandText(word: Word | { parts: readonly WordPart[] }, shell: Expander): string {
  const text = 'type' in word ? expandWhole(word, shell, true) : expandParts(word.parts, shell, true);
  return text.replaceAll(SPLIT, ' ');
}

function alternatives(braces: string): string[] {
  const inner = braces.slice(1, -1);
  const [, from, to] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?\d+)?$/i.exec(inner) ?? [];
  if (from && to) {
    const isNumber = /\d/.test(from);
    const [a = 0, b = 0] = [from, to].map((end) => (isNumber ? Number(end) : end.charCodeAt(0)));
    if (Math.abs(b - a) > MAX_TRIMMED) return [UNKNOWN];
    const steps = Array.from({ length: Math.abs(b - a) + 1 }, (_each, step) => Math.min(a, b) + step);
    return steps.map((step) =>
      isNumber ? String(step).padStart(from.startsWith('0') ? from.length : 0, '0') : String.fromCharCode(step),
    );
  }
  const choices = [''];
  let depth = 0;
  for (const [token] of inner.matchAll(/\\.|'[^']*'|"[^"]*"|./gs)) {
    depth += '{('.includes(token) ? 1 : '})'.includes(token) ? -1 : 0;
    if (token === ',' && depth === 0) choices.push('');
    else choices[choices.length - 1] += token;
  }
  return choices;
}

/** Braces are expanded before anything else, on the text, so each result is parsed again. */
function withoutBraces(word: Word): readonly Word[] {
  const words = [word];
  const done: Word[] = [];
  for (let next = words.pop(), steps = 0; next; next = words.pop(), steps++) {
    const { text, pos, parts } = next;
    const braces = parts?.find((part) => part.type === 'BraceExpansion');
    if (!braces) {
      done.push(next);
      continue;
    }
    const choices = alternatives(braces.text);
    if (steps + words.length > MAX_FIELDS || (steps + choices.length) * text.length > MAX_FIELDS * 400) {
      throw new TooComplex(`expands to more than ${MAX_FIELDS} words`);
    }
    const texts = choices.map((choice) => text.slice(0, braces.pos - pos) + choice + text.slice(braces.end - pos));
    const command = parse(`: ${texts.join(' ')}`).commands[0]?.command;
    if (command?.type === 'Command') words.push(...command.args.filter((arg) => arg.type === 'Word').reverse());
  }
  return done;
}

/** The arguments that a word becomes. */
export function expandFields(word: Word, shell: Expander): string[] {
  if (!word.parts) return [word.text.includes('~') ? expandWhole(word, shell, false) : unescaped(word, shell)];
  return withoutBraces(word).flatMap((each) => {
    const fields = expandWhole(each, shell, false).split(SPLIT);
    return fields.length === 1 && /["']/.test(each.text) && !each.text.includes('@') ? fields : fields.filter(Boolean);
  });
}
