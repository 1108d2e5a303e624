import { expect, test } from 'vitest';
import { Conversation } from './conversation';
import { excerptOf } from './withheld';

function converse() {
  const entries = [];
  const ended = [];
  let ids = 0;
  const conversation = new Conversation({
    info: {},
    launchFolder: '/launch',
    emit: (entry) => entries.push(entry),
    conceal: () => {},
    newId: () => `e${ids++}`,
    sessionId: (acpId, cwd) => `${acpId} in ${cwd}`,
  });
  conversation.listen({ turnEnded: (session) => ended.push(session.id) });
  const ide = (id, method, params) => conversation.observe('client', { id, method, params });
  const agent = (message) => conversation.observe('agent', message);
  return {
    conversation,
    ended,
    ide,
    agent,
    open(sessionId, cwd) {
      ide('new', 'session/new', { cwd });
      agent({ id: 'new', result: { sessionId } });
    },
    prompt: (id, sessionId) => ide(id, 'session/prompt', { sessionId, prompt: [] }),
    say(sessionId) {
      const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Hello' } };
      agent({ method: 'session/update', params: { sessionId, update } });
    },
    all: (type) => entries.filter((entry) => entry.type === type),
    story: () => entries.map(({ type, session }) => `${type}: ${session}`),
  };
}

test("a prompt that is sent before the last one's answer keeps its own turn", () => {
  const { conversation, open, prompt, agent, all } = converse();
  open('a', '/a');
  prompt(1, 'a');
  prompt(2, 'a');
  const [first, second] = all('prompt').map(({ event }) => event);
  agent({ id: 1, result: { stopReason: 'cancelled' } });
  expect(conversation.current.turn).toBe(second);
  agent({ id: 2, result: { stopReason: 'end_turn' } });
  expect(all('turn-end')).toMatchObject([
    { event: first, stopReason: 'cancelled' },
    { event: second, stopReason: 'end_turn' },
  ]);
});

test('a prompt that a busy agent turns down ends nothing else', () => {
  const { conversation, open, prompt, agent, all, ended } = converse();
  open('a', '/a');
  prompt(1, 'a');
  prompt(2, 'a');
  agent({ id: 2, error: { code: -32603, message: 'Busy' } });
  expect([conversation.current.turn, ended]).toEqual([all('prompt')[0].event, []]);
});

test('an answer without a result still ends the turn', () => {
  const { conversation, open, prompt, agent } = converse();
  open('a', '/a');
  prompt(1, 'a');
  agent({ id: 1 });
  expect(conversation.current.turn).toBeUndefined();
});

test('an unknown id belongs to the session that is at work, not to the newest', () => {
  const { conversation, open, prompt } = converse();
  open('a', '/a');
  prompt(1, 'a');
  open('b', '/b');
  expect(conversation.sessionOf('subagent').cwd).toBe('/a');
});

test.each(['the agent speaks', 'a script prompts'])(
  'a session is one, in its folder, if %s before it is open',
  (who) => {
    const { ide, say, prompt, agent, all, conversation } = converse();
    ide(1, 'session/new', { cwd: '/a' });
    if (who === 'the agent speaks') say('a');
    else prompt(2, 'a');
    agent({ id: 1, result: { sessionId: 'a', modes: { currentModeId: 'plan' } } });
    expect([all('session-start').length, all('session-end')]).toEqual([1, []]);
    expect(conversation.current).toMatchObject({ cwd: '/a', info: { mode: 'plan' } });
  },
);

test('a load that fails leaves no session open', () => {
  const { ide, agent, conversation, story } = converse();
  ide(1, 'session/load', { sessionId: 'gone', cwd: '/a' });
  agent({ id: 1, error: { code: -32002, message: 'Not found' } });
  expect([conversation.sessions, story()]).toEqual([[], ['session-start: gone in /a', 'session-end: gone in /a']]);
});

test('last words after a close stay in their session, and open none', () => {
  const { ide, agent, open, say, all } = converse();
  open('a', '/a');
  ide(1, 'session/close', { sessionId: 'a' });
  agent({ id: 1, result: {} });
  say('a');
  expect([all('session-start').length, all('message')[0].session]).toEqual([1, 'a in /a']);
});

test.each([
  ['Starting on port "80"', 'Starting on port "80"'],
  [
    'x{"method":"session/new","params":{"env":[{"name":"A","value":"opaque"}],"content":"B=\\"cut off',
    'x{"method":"session/new","params":{"env":[{"name":"[redacted]","value":"[redacted]"}],"content":"[redacted]"',
  ],
])('of the withheld line %s, a record shows no value', (line, shown) => {
  expect(excerptOf(line)).toBe(shown);
});
