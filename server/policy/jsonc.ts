// Edits JSON with comments in place. jsonc-parser's own `modify` drops the comments of neighbours, and breaks
// a one-line list whose last item it removes, so only its syntax tree is used.
import { createScanner, type JSONPath, type Node, parseTree } from 'jsonc-parser';

/** As the last step of a path: the end of a list. */
export const APPEND = -1;

export const splice = (text: string, start: number, end: number, content: string = ''): string =>
  text.slice(0, start) + content + text.slice(end);
export const endOf = (node: Node): number => node.offset + node.length;
const lineStart = (text: string, offset: number): number => text.slice(0, offset).lastIndexOf('\n') + 1;
export const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';
const indentUnit = (text: string): string => /^[ \t]+(?=["{])/m.exec(text)?.[0] ?? '  ';
export const lineBreak = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** An item of a list, or a property of an object. Of duplicate keys the last counts, as in parsing. */
export function memberOf(container: Node, step: string | number): Node | undefined {
  if (container.type === 'array') return typeof step === 'number' ? container.children?.[step] : undefined;
  return container.children?.findLast((property) => property.children?.[0]?.value === step);
}

export function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineBreak(text) + indent);
}

function insert(text: string, container: Node, step: string | number, value: unknown): string {
  const key = container.type === 'object' ? `${JSON.stringify(step)}: ` : '';
  const last = container.children?.at(-1);
  const inside = text.slice(container.offset, endOf(container) - 1);
  if (last && !inside.includes('\n')) return splice(text, endOf(last), endOf(last), `, ${key}${JSON.stringify(value)}`);

  const outer = indentAt(text, container.offset);
  const indent = last ? indentAt(text, last.offset) : outer + indentUnit(text);
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const member = key + render(text, value, indent) + (hasTrailingComma ? ',' : '');
  // After any comment that follows the last member, so that the comment stays beside it.
  const end = container.offset + inside.trimEnd().length;
  const eol = /\r?\n(?=[ \t]*$)/.exec(inside)?.[0] ?? lineBreak(text);
  const grown = splice(text, end, endOf(container) - 1, eol + indent + member + eol + outer);
  return last && !hasTrailingComma ? splice(grown, endOf(last), endOf(last), ',') : grown;
}

function remove(text: string, container: Node, member: Node): string {
  const comma = commaAfter(text, member);
  const rest = comma === undefined ? text : splice(text, comma, comma + 1);
  const start = lineStart(text, member.offset);
  const gap = /^[ \t]*(\r?\n)?/.exec(rest.slice(endOf(member))) ?? [''];
  const hasOwnLines = gap[1] !== undefined && text.slice(start, member.offset).trim() === '';
  const shrunk = hasOwnLines
    ? splice(rest, start, endOf(member) + gap[0].length)
    : splice(rest, member.offset, endOf(member) + (gap[1] || comma === undefined ? 0 : gap[0].length));

  const closing = endOf(container) - 1 - (text.length - shrunk.length);
  if (shrunk.slice(container.offset + 1, closing).trim() === '') return splice(shrunk, container.offset + 1, closing);

  const previous = container.children?.[container.children.indexOf(member) - 1];
  const dangling = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  if (dangling === undefined) return shrunk;
  const onlySpaces = /^,[ \t]*$/.test(text.slice(dangling, member.offset));
  return splice(shrunk, dangling, onlySpaces ? member.offset : dangling + 1);
}

/** Sets the value at a path, making the objects and lists on the way. `undefined` removes it. */
export function setInJsonc(text: string, path: JSONPath, value: unknown): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) return setInJsonc(`${text && `${text.trimEnd()}${lineBreak(text)}`}{}${lineBreak(text)}`, path, value);

  const nestedFrom = (depth: number): unknown =>
    path.slice(depth).reduceRight((inner, step) => (typeof step === 'number' ? [inner] : { [step]: inner }), value);
  const replace = (node: Node, depth: number): string =>
    splice(text, node.offset, endOf(node), render(text, nestedFrom(depth), indentAt(text, node.offset)));

  let node = root;
  for (const [depth, step] of path.entries()) {
    if (node.type !== (typeof step === 'number' ? 'array' : 'object')) {
      return value === undefined ? text : replace(node, depth);
    }
    const member = memberOf(node, step);
    if (!member) return value === undefined ? text : insert(text, node, step, nestedFrom(depth + 1));
    if (value === undefined && depth === path.length - 1) {
      const shrunk = remove(text, node, member);
      // An earlier duplicate of the key would take its place.
      return node.type === 'object' ? setInJsonc(shrunk, path, undefined) : shrunk;
    }
    node = (member.type === 'property' && member.children?.[1]) || member;
  }
  return replace(node, path.length);
}
