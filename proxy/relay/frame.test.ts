import fc from 'fast-check';
import { expect, test } from 'vitest';
import { glimpse, MAX_DEPTH, parseFrame, serialise } from './frame';

test('any JSON in a message is exact, however it is spaced', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.boolean(), (params, spaced) => {
      const line = JSON.stringify({ method: 'x', params }, null, spaced ? 1 : 0).replaceAll('\n', '\t');
      expect(parseFrame(`${line}\r\n`)).toMatchObject({ exact: true, batch: false });
    }),
  );
});

test('a repeated key is noticed at any depth and in any spelling', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), fc.nat(5), (first, second, depth) => {
      const twice = `{"path":${JSON.stringify(first)},"p\\u0061th":${JSON.stringify(second)}}`;
      expect(parseFrame(`{"params":${'['.repeat(depth)}${twice}${']'.repeat(depth)}}`).exact).toBe(false);
    }),
  );
});

test('it never throws', () => {
  fc.assert(fc.property(fc.oneof(fc.string(), fc.json()), (line) => parseFrame(line) !== undefined));
});

test.each([
  ['log: {"id":1,"method":"fs/write_text_file"}', 'not JSON'],
  ['"{}"', 'not a JSON-RPC message'],
  ['[[{"id":1,"method":"fs/write_text_file"}]]', 'not a JSON-RPC message'],
  ['{"id":1,"method":["fs/write_text_file"]}', 'not a JSON-RPC message'],
  [`{"a":${'['.repeat(MAX_DEPTH)}`, `nested deeper than ${MAX_DEPTH} levels`],
])('%.50s is withheld', (line, fault) => {
  expect(parseFrame(line)).toBe(fault);
});

test('a message hidden between carriage returns is not passed on as it came', () => {
  expect(parseFrame('{"method":"x","params":\r{"id":1,"method":"fs/write_text_file"}\r}\n').exact).toBe(false);
});

test('what is both a request and a response goes on as a response only', () => {
  const { messages, exact } = parseFrame('{"id":1,"method":"fs/write_text_file","params":{},"result":null}');
  expect([messages, exact]).toEqual([[{ id: 1, result: null }], false]);
});

test('a 64-bit id keeps its digits', () => {
  const [{ id }] = parseFrame('{"method":"x","id":9007199254740993}').messages;
  expect(serialise([{ id, result: {} }], false)).toBe('{"id":9007199254740993,"jsonrpc":"2.0","result":{}}\n');
});

test('the id of an oversized line is found at either end', () => {
  expect(glimpse('{"id":7,"method":"x","params":{"a":"xx', 'xx"}}\n')).toEqual({ id: 7, response: false });
  expect(glimpse('{"result":{"a":"xx', 'xx"},"id":"b","jsonrpc":"2.0"}\n')).toEqual({ id: 'b', response: true });
  expect(glimpse('{"method":"x","params":{"a":"xx', 'xx","id":3}}\n').id).toBeUndefined();
});
