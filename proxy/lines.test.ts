import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from './lines';

function split(bytes, cuts, limit) {
  const seen = [];
  const splitter = new LineSplitter(
    {
      line: (buffer, start, end) => seen.push(buffer.toString('utf8', start, end)),
      oversized: (head, tail) => seen.push({ head, tail }),
    },
    limit,
  );
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (let at = 1; at < edges.length; at++) splitter.push(bytes.subarray(edges[at - 1], edges[at]));
  splitter.end();
  return seen;
}

test('lines come out the same wherever the chunks are cut, and only those over the limit are refused', () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `${text.replaceAll('\n', ' ')}\n`);
  fc.assert(
    fc.property(fc.array(line), fc.array(fc.nat()), (lines, cuts) => {
      const seen = split(Buffer.from(lines.join('')), cuts, 20);
      expect(seen).toEqual(lines.map((text) => (Buffer.byteLength(text) - 1 > 20 ? expect.any(Object) : text)));
    }),
  );
});

test('a last line without a line end is not lost', () => {
  expect(split(Buffer.from('a\nb'), [], 10)).toEqual(['a\n', 'b\n']);
});

test('both ends of an oversized line are kept', () => {
  const [{ head, tail }, next] = split(Buffer.from(`start${'x'.repeat(9000)}end\nnext\n`), [3000, 6000, 9006], 2000);
  expect([head.slice(0, 5), tail.slice(-4), next]).toEqual(['start', 'end\n', 'next\n']);
});
