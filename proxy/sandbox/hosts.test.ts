import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matches } from './hosts';

test.each([
  ['example.com', 'EXAMPLE.com.', 22, true],
  ['example.com:443', 'example.com', 80, false],
  ['*.example.com', 'a.b.example.com', 443, true],
  ['*.example.com', 'example.com', 443, false],
  ['localhost:80', '::1', 80, true],
  ['[2001:db8::1]:443', '2001:db8::1', 443, true],
  ['[2001:db8::1]', '2001:db8::1', 1, true],
])('%s against %s:%i is %s', (pattern, host, port, expected) => {
  expect(matches(pattern, { host, port })).toBe(expected);
});

test('a name matches by whole labels only', () => {
  fc.assert(
    fc.property(fc.domain(), fc.stringMatching(/^[a-z0-9]{1,8}$/), (domain, label) => {
      const hosts = [`${label}${domain}`, `${domain}.${label}-x`, `${label}.${domain}`];
      expect(hosts.map((host) => matches(`*.${domain}`, { host, port: 1 }))).toEqual([false, false, true]);
      expect(hosts.some((host) => matches(domain, { host, port: 1 }))).toBe(false);
    }),
  );
});
