import { expect, test } from 'vitest';
import type { Action } from './action';
import { judgeAllowLists } from './allow-lists';
import { Policy } from './schema';

const decide = (policy: object, action: Action) => judgeAllowLists(action, Policy.parse(policy))?.decision;

test('a missing list allows everything, and an empty one nothing', () => {
  const action = { kind: 'setting', setting: 'model', value: 'opus' } as const;
  expect(decide({}, action)).toBeUndefined();
  expect(decide({ allowed: { models: [] } }, action)).toBe('deny');
});

test('a refusal names what is allowed instead', () => {
  const policy = Policy.parse({ allowed: { models: ['claude-*', 'GPT-6*'] } });
  expect(judgeAllowLists({ kind: 'setting', setting: 'model', value: 'gpt-6.3[high]' }, policy)).toBeUndefined();
  expect(judgeAllowLists({ kind: 'setting', setting: 'model', value: 'my-claude-1' }, policy)).toMatchObject({
    rule: 'allowed.model',
    reason: expect.stringContaining('claude-*, GPT-6*'),
  });
});

test.each([
  ['https://developer.android.com/guide', undefined],
  ['https://DEVELOPER.android.com.:443/', undefined],
  ['https://docs.example.com/a', undefined],
  ['https://example.com/', 'deny'],
  ['https://docs.example.com.evil.test/', 'deny'],
  ['https://developer.android.com@evil.test/', 'deny'],
  ['https://evil.test/?developer.android.com', 'deny'],
  ['https://docs.example.com/a and https://evil.test/', 'deny'],
  ['file:///etc/passwd', 'deny'],
  ['not an address', 'deny'],
])('fetching %s: %s', (url, decision) => {
  expect(
    decide({ allowed: { fetchDomains: ['developer.android.com', '*.example.com'] } }, { kind: 'fetch', url }),
  ).toBe(decision);
});

test('the most specific pattern decides on an MCP tool', () => {
  const mcpTools = { 'idea/get_*': 'allow', 'idea/*': 'ask', '*/wipe_emulator': 'deny' };
  const decisions = ['get_logcat', 'build_project', 'wipe_emulator'].map((name) =>
    decide({ mcpTools }, { kind: 'tool', server: 'idea', name }),
  );
  expect(decisions).toEqual(['allow', 'ask', 'deny']);
  expect(decide({ mcpTools }, { kind: 'tool', server: 'jira', name: 'search' })).toBeUndefined();
});

test('a tool is governed whatever effect it maps to, but allowing it does not allow that effect', () => {
  const action = { kind: 'command', command: 'ls', via: { server: 'idea', name: 'execute_terminal_command' } } as const;
  expect(decide({ mcpTools: { 'idea/execute_*': 'deny' } }, action)).toBe('deny');
  expect(decide({ mcpTools: { 'idea/*': 'allow' } }, action)).toBeUndefined();
  expect(decide({ allowed: { mcpServers: ['jira'] }, mcpTools: { '*': 'allow' } }, action)).toBe('deny');
});

test('a server keeps its policy when an agent respells its name', () => {
  expect(decide({ mcpTools: { 'build-farm/*': 'deny' } }, { kind: 'tool', server: 'build_farm', name: 'run' })).toBe(
    'deny',
  );
});
