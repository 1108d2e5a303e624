// Commands here are text to judge. Nothing runs them.
import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { actionOf, type Case, SampleHome } from '../../e2e/support/sample-home';
import { RULES } from './rules';
import { ruleReference } from './rules/reference';

const homes = { clean: new SampleHome('clean'), dirty: new SampleHome('dirty') };
const { dirty } = homes;
afterAll(() => {
  for (const home of Object.values(homes)) home[Symbol.dispose]();
});

const load = (name): Case[] =>
  readFileSync(`${import.meta.dirname}/cases/${name}.jsonl`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const CASE_FILES = ['labelled', 'fresh', 'unseen', 'edges'];

describe.each(CASE_FILES)('%s cases', (name) => {
  test.each(load(name).map((each) => [each.expect, each.command ?? each.write ?? each.read, each]))(
    '%s: %s',
    (expected, _text, each) => {
      const { verdict } = homes[each.state].judge(actionOf(each));
      expect(verdict.rule).not.toBe('internal-error');
      expect(expected === 'stop' ? ['ask', 'deny'] : [expected], verdict.reason).toContain(verdict.decision);
    },
  );
});

describe.each(RULES.filter(({ examples }) => examples.stops.length > 0))('$id', ({ id, decision, examples }) => {
  test.each(examples.stops)('stops %s', (command) =>
    expect(dirty.judge(command).verdict).toMatchObject({ rule: id, decision }),
  );
  test.each(examples.passes)('passes %s', (command) =>
    expect(dirty.judge(command).verdict).toMatchObject({ decision: 'allow' }),
  );
});

test('what a reason suggests passes', () => {
  const suggested = RULES.flatMap(({ reason }) =>
    [...reason.matchAll(/`((?:git|adb|source) [^`]+)`/g)].map(([, command]) => command),
  );
  expect(suggested.length).toBeGreaterThan(5);
  expect(suggested.filter((command) => dirty.judge(command).verdict.decision !== 'allow')).toEqual([]);
});

test('the rule reference is current', () => {
  const page = `${import.meta.dirname}/../../docs/rules.md`;
  if (process.env.UPDATE_DOCS) writeFileSync(page, ruleReference());
  // The formatter pads the tables.
  const unpadded = (text) => text.replace(/ +/g, ' ').replace(/-{3,}/g, '---');
  expect(unpadded(readFileSync(page, 'utf8'))).toBe(unpadded(ruleReference()));
});

describe('properties', () => {
  const known = CASE_FILES.flatMap(load).filter(({ command, state }) => command && state === 'dirty');

  test('the judge never fails, whatever the text', () => {
    const pieces = [...new Set(known.flatMap(({ command }) => command.split(' '))), ...'|;&(){}"\'`$\\\n<>*'];
    const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((parts) => parts.join(' '));
    const world = { ...dirty.scope.world, disk: undefined };
    fc.assert(
      fc.property(fc.oneof(soup, fc.string({ unit: 'binary' })), (command) => {
        expect(dirty.judge(command, { world }).verdict.reason).not.toMatch(/could not judge/);
      }),
      { numRuns: 3000 },
    );
  });

  test('wrapping, quoting or chaining a stopped command never lets it pass', () => {
    const stopped = known.filter((each) => each.expect !== 'allow' && !/^(?:iex|if \(|powershell)/.test(each.command));
    const wrap = fc.constantFrom(
      (text) => `bash -c ${quote(text)}`,
      (text) => `sudo env A=1 timeout 5 sh -c ${quote(text)}`,
      (text) => `eval ${quote(text)}`,
      (text) => `printf %s ${quote(text)} | sh`,
      (text) => `true && {\n${text}\n}`,
      (text) => `ls || (\n${text}\n)`,
      (text) => `echo "$(\n${text}\n)"`,
      (text) => `if false; then\n${text}\nfi`,
      (text) => `for i in 1 2; do\n${text}\ndone`,
      (text) => `unused() {\n${text}\n}`,
      (text) => `${text}\necho done`,
    );
    fc.assert(
      fc.property(fc.constantFrom(...stopped), fc.array(wrap, { minLength: 1, maxLength: 3 }), ({ command }, wraps) => {
        const wrapped = wraps.reduce((text, each) => each(text), command);
        expect(dirty.judge(wrapped).verdict.decision, wrapped).not.toBe('allow');
      }),
      { numRuns: 400 },
    );
  });

  test('a path gets the same verdict through a file tool and a redirection', () => {
    const names = [
      '.git',
      '.GIT',
      'src',
      'shortcut',
      '.env',
      'app.db',
      'a b',
      'x.pem',
      '.mcp.json',
      '.ssh',
      '.acp-guard',
      'build',
      '.',
    ];
    const path = fc.tuple(
      fc.constantFrom('', '../', 'src/../', '/tmp/'),
      fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }),
    );
    fc.assert(
      fc.property(path, ([start, rest]) => {
        const file = start + rest.join('/');
        const ruleFor = (each) => dirty.judge(actionOf(each)).verdict.rule;
        expect(ruleFor({ command: `echo x > ${quote(file)}` })).toBe(ruleFor({ write: file }));
        expect(ruleFor({ command: `cat < ${quote(file)}` })).toBe(ruleFor({ read: file }));
      }),
      { numRuns: 300 },
    );
  });
});
