// One line to its messages and back. IDEs parse more leniently than JSON.parse, so a line's own bytes are
// passed on only if no parser could find anything else in them than what was judged.
import { findNodeAtLocation, parse as parseLeniently, parseTree } from 'jsonc-parser';
import { fieldsOf, isObject, isResponse, type Message } from '../acp/message';

export const MAX_DEPTH = 1000;

export interface Frame {
  messages: Message[];
  batch: boolean;
  /** The line says exactly what `messages` say, to any parser. */
  exact: boolean;
}

/** The frame, or what is wrong with the line. */
export function parseFrame(line: string): Frame | string {
  const shape = shapeOf(line);
  if (shape.depth > MAX_DEPTH) return `nested deeper than ${MAX_DEPTH} levels`;
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return 'not JSON';
  }
  const batch = Array.isArray(value);
  const entries: unknown[] = Array.isArray(value) ? value : [value];
  const messages = entries.filter(isMessage);
  if (messages.length === 0 && entries.length > 0) return 'not a JSON-RPC message';

  let exact = messages.length === entries.length && !shape.splitsAtReturn && shape.keys === countKeys(value);
  for (let index = 0; index < messages.length; index++) {
    const message = messages[index] as Message;
    if (message.id === undefined) continue;
    if (message.params !== undefined && isResponse(message)) {
      // A response to one IDE, a request to another.
      delete message.method;
      delete message.params;
      exact = false;
    }
    if (Number.isInteger(message.id) && !Number.isSafeInteger(message.id)) {
      message.id = wholeId(line, batch ? [entries.indexOf(message), 'id'] : ['id']) ?? message.id;
    }
  }
  return { messages, batch, exact };
}

export function serialise(messages: Message[], batch: boolean): string {
  const texts = messages.map((message) =>
    typeof message.id === 'bigint'
      ? `{"id":${message.id},${JSON.stringify({ jsonrpc: '2.0', ...message, id: undefined }).slice(1)}`
      : JSON.stringify(message),
  );
  return batch ? `[${texts.join(',')}]\n` : `${texts.join('\n')}\n`;
}

/** What the two ends of a line that was too long to keep still tell. */
export function glimpse(head: string, tail: string): { id: unknown; response: boolean } {
  const start = fieldsOf(parseLeniently(head));
  const lastId = /"id"\s*:\s*(-?\d+|"[^"\\]*")[^{}[\]]*\}\s*$/.exec(tail)?.[1];
  return {
    id: start.id ?? (lastId && parseLeniently(lastId)),
    response: !('method' in start || 'params' in start),
  };
}

function isMessage(value: unknown): value is Message {
  return isObject(value) && (value.method === undefined || typeof value.method === 'string');
}

/** ACP ids are 64 bits wide, and JSON.parse rounds them. */
function wholeId(line: string, path: (string | number)[]): bigint | undefined {
  const tree = parseTree(line);
  const node = tree && findNodeAtLocation(tree, path);
  const digits = node ? line.slice(node.offset, node.offset + node.length) : '';
  return /^-?\d+$/.test(digits) ? BigInt(digits) : undefined;
}

const [QUOTE, BACKSLASH, COLON, RETURN] = [0x22, 0x5c, 0x3a, 0x0d];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

/** More keys in the text than in its value means duplicates. Java's line reader also ends a line at a lone CR. */
function shapeOf(line: string): { keys: number; depth: number; splitsAtReturn: boolean } {
  let keys = 0;
  let open = 0;
  let depth = 0;
  let splitsAtReturn = false;
  for (let at = 0; at < line.length; at++) {
    const code = line.charCodeAt(at);
    if (code === QUOTE) at = endOfString(line, at);
    else if (code === COLON) keys++;
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) depth = Math.max(depth, ++open);
    else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) open--;
    else if (code === RETURN && open > 0) splitsAtReturn = true;
  }
  return { keys, depth, splitsAtReturn };
}

function endOfString(line: string, start: number): number {
  for (let at = line.indexOf('"', start + 1); at !== -1; at = line.indexOf('"', at + 1)) {
    let before = at - 1;
    while (line.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return line.length;
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  let keys = 0;
  if (Array.isArray(value)) for (const item of value) keys += countKeys(item);
  else for (const key in value) keys += 1 + countKeys((value as Message)[key]);
  return keys;
}
