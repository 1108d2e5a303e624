import fc from 'fast-check';
import { expect, test } from 'vitest';
import { completeQuery, formatTerm, parseQuery, parseTime, QueryError } from './parse';

const terms = (query) =>
  parseQuery(query).map(({ negated, key, values }) => `${negated ? '!' : ''}${key ?? ''}=${values.join('|')}`);

test.each([
  ['Decision:DENY  rule:a,"b, c"', ['decision=DENY', 'rule=a|b, c']],
  ['-type:thought -"two words" -gradle NOT git', ['!type=thought', '!=two words', '!=gradle', '!=git']],
  ['rm -rf --force -9 - a AND b', ['=rm', '=-rf', '=--force', '=-9', '=-', '=a', '=b']],
  [
    'https://example.com localhost:80 :app:test Error:',
    ['=https://example.com', '=localhost:80', '=:app:test', '=Error:'],
  ],
  [String.raw`C:\work "C:\my work" “smart quotes”`, [String.raw`=C:\work`, String.raw`=C:\my work`, '=smart quotes']],
  ['after:2026-03-01T09:30Z command:a,b', ['since=2026-03-01T09:30Z', 'command=a,b']],
])('reads %s', (query, expected) => expect(terms(query)).toEqual(expected));

test.each([
  ['a "open quote', '"open quote', /not closed/],
  ['a decison:deny', 'decison:', /Did you mean decision:/],
  ['decision:maybe a', 'decision:maybe', /allow, ask, deny/],
  ['rule: a', 'rule:', /needs a value/],
  ['since:2026-02-30', 'since:2026-02-30', /not a time/],
  ['path:a.k*', 'path:a.k*', /three letters/],
  ['a OR b', 'OR', /list the values/],
  ['a NOT', 'NOT', /after it/],
  ['constructor:x', 'constructor:', /no key/],
])('says where %s is wrong', (query, part, reason) => {
  const start = query.indexOf(part);
  expect(() => parseQuery(query)).toThrow(
    expect.objectContaining({ start, end: start + part.length, reason: expect.stringMatching(reason) }),
  );
});

test('refuses more stars than SQLite could check', () => expect(() => parseQuery('.*'.repeat(999))).toThrow(/stars/));

test('times are relative, local or exact', () => {
  const now = new Date(2026, 2, 2, 15).getTime();
  expect(parseTime('90m', now)).toBe(now - 5_400_000);
  expect(parseTime('yesterday', now)).toBe(new Date(2026, 2, 1).getTime());
  expect(parseTime('2026-03-01', now)).toBe(new Date(2026, 2, 1).getTime());
  expect(parseTime('2026-03-01T09:00+09:00', now)).toBe(Date.UTC(2026, 2, 1));
  expect(parseTime(String(now), 0)).toBe(now);
});

const awkward = fc.string({ unit: fc.constantFrom(...'ab-:,"“\\ *\n가', 'rule:', 'NOT', 'OR'), minLength: 1 });

test('a formatted term reads back as itself', () => {
  fc.assert(
    fc.property(fc.boolean(), fc.constantFrom(undefined, 'rule', 'path'), awkward, (negated, key, value) => {
      fc.pre(!value.endsWith('*'));
      const [term, ...others] = parseQuery(formatTerm({ negated, key, values: [value] }));
      expect([term.negated, term.key, term.values, others]).toEqual([negated, key, [value], []]);
    }),
    { numRuns: 1000 },
  );
});

test('any text parses or says where it does not, and can be completed', () => {
  fc.assert(
    fc.property(awkward, fc.nat(), (query, at) => {
      const caret = at % (query.length + 1);
      const { start, end } = completeQuery(query, caret);
      expect(0 <= start && start <= caret && caret <= end && end <= query.length).toBe(true);
      try {
        parseQuery(query);
      } catch (error) {
        expect(error).toBeInstanceOf(QueryError);
        expect(query.slice(error.start, error.end)).not.toBe('');
      }
    }),
    { numRuns: 1000 },
  );
});

test('completes keys and values', () => {
  expect(completeQuery('a -dec', 6)).toMatchObject({ start: 3, end: 6, options: [{ text: 'decision:' }] });
  expect(completeQuery('decision:ask,d b', 14)).toMatchObject({ start: 13, end: 14, options: [{ text: 'deny' }] });
  expect(completeQuery('project:"my a', 13)).toMatchObject({ key: 'project', typed: 'my a', start: 8, options: [] });
});
