import { describe, expect, test } from 'vitest';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';

const PERMISSION = 'session/request_permission';
const shell = (toolCallId, command) => ({ toolCallId, kind: 'execute', title: command, rawInput: { command } });
const edit = (toolCallId, path, newText) => ({ toolCallId, kind: 'edit', content: [{ type: 'diff', path, newText }] });
const eventsOf = (records) => [...new Set(records.map(({ event }) => event))];

/** Plays one turn, and gives what was recorded. */
async function play(work, options) {
  using scratch = new Scratch();
  scratch.write({ '.env': 'A=made-up-value\n', 'notes.md': 'unsaved', 'local.properties': 'storePassword=x1\n' });
  await using guarded = await Guarded.start(scratch, options);
  const report = (call) => guarded.update({ sessionUpdate: 'tool_call', ...call });
  const finish = (toolCallId, more) =>
    guarded.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', ...more });
  await guarded.turn('Go', () => work(Object.assign(guarded, { report, finish, project: scratch.project })));
  await guarded.close();
  const [actions, tools] = ['action', 'tool'].map((type) => journalled(scratch, type));
  return {
    actions,
    tools,
    text: JSON.stringify(journalled(scratch)),
    chat: guarded.chat,
    asked: guarded.ide.all(PERMISSION),
  };
}

describe('a terminal', () => {
  async function use(agent, command, output, meanwhile = () => {}) {
    agent.ide.handlers['terminal/output'] = () => ({ output, truncated: false });
    agent.ide.handlers['terminal/release'] = () => ({});
    const { terminalId } = (await agent.run(command)).result;
    meanwhile([{ type: 'terminal', terminalId }]);
    await agent.request('terminal/output', { terminalId });
    return () => agent.request('terminal/release', { terminalId });
  }

  test.each(['released', 'left open'])(
    "without a tool call, %s, has its output in the command's event",
    async (how) => {
      const { actions, tools } = await play(async (agent) => {
        const release = await use(agent, 'npm test', '3 passed');
        if (how === 'released') await release();
      });
      expect(tools).toMatchObject([{ event: actions[0].event, output: '3 passed' }]);
    },
  );

  test('that a later tool call shows is one event with it, and is not judged again', async () => {
    const { actions, tools, chat } = await play(async (agent) => {
      const release = await use(agent, 'rm notes.md', 'gone', (content) =>
        agent.report({ ...shell('a', 'rm  notes.md'), content }),
      );
      await release();
      agent.finish('a');
    });
    expect([actions.length, eventsOf([...actions, ...tools]).length, chat]).toEqual([1, 1, '']);
    expect(tools.flatMap(({ output }) => output ?? [])).toEqual(['gone']);
  });

  test.each(['cut -d= -f2 .env', 'cut -d= -f2 local.properties', 'gh auth token'])(
    'that runs %s has no output in the record',
    async (command) => {
      const { text, tools } = await play(async (agent) => (await use(agent, command, 'made up value here'))());
      expect(tools).toHaveLength(1);
      expect(text).not.toContain('made up value');
    },
  );

  test('keeps characters that are split between chunks, and the end of a long output', async () => {
    const { tools } = await play(
      (agent) => {
        const bytes = Buffer.from(`é${'x '.repeat(2 ** 20)}the end`);
        agent.report({ ...shell('a', 'make'), content: [{ type: 'terminal', terminalId: 't' }] });
        for (const [from, to] of [[0, 1], [1, 2 ** 21], [2 ** 21]]) {
          const data = bytes.subarray(from, to).toString('base64');
          agent.update({ sessionUpdate: 'terminal_output_chunk', terminalId: 't', data });
        }
        agent.finish('a');
      },
      { protocol: 2 },
    );
    expect(tools.at(-1).output).toMatch(/^éx .*not recorded.*the end$/s);
  });
});

describe('a call that is reported after its request', () => {
  test('is one event, and an approved write is not called unprevented', async () => {
    const { actions, tools, chat } = await play(async (agent) => {
      await agent.write('.mcp.json', '{}');
      agent.report({ ...edit('a', `${agent.project}/.mcp.json`, '{}'), status: 'completed' });
    });
    expect([actions.length, eventsOf([...actions, ...tools]).length, chat]).toEqual([1, 1, '']);
  });

  test('is observed if it ran although its terminal was refused', async () => {
    const { actions } = await play(async (agent) => {
      await agent.run('touch .git/x');
      agent.report({ ...shell('a', 'touch .git/x'), status: 'completed' });
    });
    expect(actions.map(({ outcome }) => outcome)).toEqual(['prevented', 'observed']);
  });
});

describe('a call is observed', () => {
  test('if only its read passed a gate', async () => {
    const { actions } = await play(async (agent) => {
      agent.report(edit('a', `${agent.project}/gradle.properties`, 'a=2'));
      await agent.read('gradle.properties');
      agent.finish('a');
    });
    expect(actions).toMatchObject([{ gate: 'fs' }, { action: { kind: 'write' }, outcome: 'observed' }]);
    expect(eventsOf(actions)).toHaveLength(1);
  });

  test('if its permission request told nothing', async () => {
    const { actions } = await play(async (agent) => {
      await agent.askPermission({ toolCallId: 'a' });
      agent.finish('a', shell('a', 'touch .git/x'));
    });
    expect(actions.map(({ outcome }) => outcome)).toEqual(['allowed', 'observed']);
  });

  test('if it never gets a status', async () => {
    const { actions } = await play((agent) => agent.report(shell('a', 'touch .git/x')));
    expect(actions).toMatchObject([{ outcome: 'observed' }]);
  });

  test('if it has the id of one that has ended, while a repeated end is no new call', async () => {
    const { actions } = await play(
      (agent) => {
        for (const command of ['ls', 'ls', 'touch .git/x']) agent.finish('same', shell('same', command));
      },
      { protocol: 2 },
    );
    expect(actions.map(({ outcome }) => outcome)).toEqual(['allowed', 'observed']);
  });
});

describe('a permission request', () => {
  test.each([undefined, 7])('with the call id %s is judged by what it shows', async (id) => {
    const { actions, asked } = await play((agent) => agent.askPermission(shell(id, 'touch .git/x')));
    expect([actions[0].outcome, asked]).toEqual(['prevented', []]);
  });

  test("with a reused id is not judged by an earlier call's input", async () => {
    const { actions } = await play(async (agent) => {
      agent.report(shell('same', 'ls'));
      await agent.askPermission({ toolCallId: 'same' });
      agent.update({ sessionUpdate: 'tool_call_update', toolCallId: 'same', status: 'in_progress' });
      await agent.askPermission({ toolCallId: 'same', kind: 'execute', title: 'touch .git/x' });
    });
    expect(actions.map(({ outcome }) => outcome)).toEqual(['allowed', 'prevented']);
  });

  test('that tells nothing is never answered from an earlier "always"', async () => {
    const { asked } = await play(async (agent) => {
      agent.answer = 'allow_always';
      for (const toolCallId of ['a', 'b']) expect(await agent.askPermission({ toolCallId })).toBe('always');
    });
    expect(asked).toHaveLength(2);
  });
});

test.each(['allow_once', 'reject_once'])('the same action twice at once is one question: %s', async (answer) => {
  const { asked, actions } = await play(async (agent) => {
    agent.answer = undefined;
    const responses = Promise.all([agent.read('.env'), agent.read('.env')]);
    await agent.read('notes.md');
    const { id, params } = await agent.ide.next(PERMISSION);
    const { optionId } = params.options.find(({ kind }) => kind === answer);
    agent.ide.send({ id, result: { outcome: { outcome: 'selected', optionId } } });
    expect((await responses).map(({ error }) => !error)).toEqual(Array(2).fill(answer === 'allow_once'));
  });
  expect([asked.length, actions.length]).toEqual([1, 3]);
});

test('a call that an earlier turn left open takes no part in the next', async () => {
  using scratch = new Scratch();
  await using guarded = await Guarded.start(scratch);
  const call = edit('a', `${scratch.project}/.mcp.json`, '{}');
  guarded.answer = 'reject_once';
  await guarded.turn('One', () => {
    guarded.update({ sessionUpdate: 'tool_call', status: 'pending', ...call });
    return guarded.askPermission(call);
  });
  guarded.answer = 'allow_once';
  expect((await guarded.turn('Two', () => guarded.write('.mcp.json', '{}'))).result).toEqual({});
  expect(eventsOf(journalled(scratch, 'action'))).toHaveLength(2);
});

test("a file that the agent has moved is still the user's", async () => {
  const { asked } = await play(async (agent) => {
    await agent.run('mv notes.md renamed.md');
    agent.scratch.write({ 'renamed.md': 'unsaved' });
    await agent.run('rm renamed.md');
  });
  expect(asked.map(({ params }) => params.toolCall.rawInput.command)).toEqual(['rm renamed.md']);
});
