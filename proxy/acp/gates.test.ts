import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Guarded, OPTIONS } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';

const PERMISSION = 'session/request_permission';
const shell = (toolCallId, command) => ({ toolCallId, kind: 'execute', title: command, rawInput: { command } });
const events = (scratch) => new Set(journalled(scratch, 'action').map(({ event }) => event));

function project() {
  const scratch = new Scratch();
  scratch.write({ '.env': 'API_TOKEN=made-up-secret\n', 'notes/ideas.md': 'unsaved', 'gradle.properties': 'a=1\n' });
  return scratch;
}

describe('a refusal', () => {
  test('answers the agent under its own id, never reaches the IDE, and is linked in the chat', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    const params = { sessionId: guarded.sessionId, path: `${scratch.project}/gradle.properties`, content: 'a=2\n' };
    const { error } = await guarded.turn('Go', () => guarded.agent.request('fs/write_text_file', params, 'mine'));

    const [record] = journalled(scratch, 'action');
    expect(record).toMatchObject({
      gate: 'fs',
      outcome: 'prevented',
      action: { changes: [{ before: 'a=1\n', after: 'a=2\n' }] },
    });
    expect(error.message).toContain(record.verdict.reason);
    expect(guarded.ide.all('fs/write_text_file')).toEqual([]);
    expect(guarded.chat).toContain('which is protected. [Details]');
    expect(guarded.chat.trim()).toMatch(
      new RegExp(`^[^\\n]*gradle.properties[^\\n]*/events\\?event=${record.event}\\)$`),
    );
  });

  test('is a notice where the IDE has those', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch, {
      initialize: { clientCapabilities: { session: { notices: {} } } },
    });
    await guarded.turn('Go', () => guarded.write('.git/config', ''));
    expect(guarded.ide.all('session/update').map(({ params }) => params.update.sessionUpdate)).toEqual(['notice']);
  });

  test('holds for a notification, a made-up session and parameters of the wrong type', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    guarded.agent.send({ method: 'fs/write_text_file', params: { path: `${scratch.project}/.git/x`, content: '' } });
    const outside = { sessionId: 'other', path: `${scratch.home}/x`, content: '' };
    expect((await guarded.request('fs/write_text_file', outside)).error).toBeDefined();
    expect((await guarded.request('fs/write_text_file', { path: ['a'] })).error.message).toContain('"path"');
    expect(guarded.ide.all('fs/write_text_file')).toEqual([]);
  });

  test.each([
    ['rm', ['-rf', '~']],
    ['rm -rf /', undefined],
    ['bash', ['-lc', 'ls; rm -rf "$HOME"']],
  ])('stops the terminal command %s %j', async (command, args) => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    expect((await guarded.run(command, args)).error.message).toContain('rm.catastrophic');
    expect((await guarded.run('git', ['commit', '-m', 'no rm -rf / here'])).result).toBeDefined();
    expect(guarded.ide.all('terminal/create')).toHaveLength(1);
  });

  test("sees a terminal's environment", async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    const env = [
      { name: 'D', value: scratch.home },
      { name: 'UNUSED', value: 'private' },
    ];
    const { error } = await guarded.request('terminal/create', { command: 'sh', args: ['-c', 'rm -rf "$D"'], env });
    expect(error.message).toContain('rm.catastrophic');
    expect(JSON.stringify(journalled(scratch))).not.toContain('private');
  });

  test('comes of a verdict that cannot be journalled', async () => {
    using scratch = project();
    mkdirSync(scratch.data);
    writeFileSync(`${scratch.data}/journals`, '');
    await using guarded = await Guarded.start(scratch);
    expect((await guarded.write('a.txt', '')).error.message).toContain('cannot record');
  });
});

describe.each([1, 2])('a permission request in ACP v%i', (protocol) => {
  test('is judged on the merged call, refused by kind, and explained with the next prompt', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch, { protocol });
    const chosen = await guarded.turn('Go', () => {
      guarded.update({ sessionUpdate: protocol === 1 ? 'tool_call' : 'tool_call_update', ...shell('a', 'rm -rf ~') });
      guarded.update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', rawInput: {}, title: '' });
      return guarded.askPermission({ toolCallId: 'a' });
    });
    expect([chosen, guarded.ide.all(PERMISSION)]).toEqual(['no', []]);
    expect((await guarded.turn('Again', (prompt) => prompt)).at(-1).text).toMatch(/rm -rf ~.*rm\.catastrophic/);
    expect(await guarded.turn('Once more', (prompt) => prompt)).toHaveLength(1);
  });

  test("with no objection is the user's to answer", async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch, { protocol });
    guarded.answer = 'reject_once';
    expect(await guarded.turn('Go', () => guarded.askPermission(shell('a', 'npm test')))).toBe('no');
    await guarded.close();
    expect(guarded.ide.all(PERMISSION)[0].params.options).toEqual(OPTIONS);
    expect(journalled(scratch, 'answer')).toMatchObject([{ answer: 'reject', askedBy: 'agent' }]);
  });

  test("is denied at the turn's end, and a late approval changes nothing", async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch, { protocol });
    guarded.answer = undefined;
    const [chosen, question] = await guarded.turn('Go', async () => [
      guarded.askPermission(shell('a', 'cat .env')),
      await guarded.ide.next(PERMISSION),
    ]);
    expect(await chosen).toBe('cancelled');
    expect((await guarded.ide.next('$/cancel_request')).params.requestId).toBe(question.id);
    guarded.ide.send({ id: question.id, result: { outcome: { outcome: 'selected', optionId: 'allow-once' } } });
    await guarded.turn('Next', () => {});
    expect(guarded.agent.received.filter(({ id }) => id === question.id)).toEqual([]);
  });
});

describe('a permission request', () => {
  test('is cancelled where it offers no way to reject once', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch, { protocol: 2 });
    const subject = { type: 'command', command: 'rm -rf /', cwd: scratch.project };
    const options = [{ optionId: 'reject_once', name: 'Reject', kind: 'allow_once' }];
    const { result } = await guarded.request(PERMISSION, { title: 'List files', subject, options });
    expect(result).toEqual({ outcome: { outcome: 'cancelled' } });
  });

  test('inherits nothing from an earlier one with the same id', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    const diff = { type: 'diff', path: `${scratch.project}/.git/hooks/pre-commit`, newText: 'x' };
    expect(await guarded.askPermission(shell('fixed', 'ls'))).toBe('yes');
    expect(await guarded.askPermission({ toolCallId: 'fixed', kind: 'edit', content: [diff] })).toBe('no');
    expect(await guarded.askPermission(shell('fixed', 'ls'))).toBe('yes');
    expect(events(scratch).size).toBe(3);
  });

  test('that is always allowed stays in view: the proxy remembers, and the agent hears "once"', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    guarded.answer = 'allow_always';
    expect(await guarded.askPermission(shell('a', 'npm test'))).toBe('yes');
    expect(await guarded.askPermission(shell('b', 'npm test'))).toBe('yes');
    expect(guarded.ide.all(PERMISSION)).toHaveLength(1);
    await guarded.askPermission(shell('c', 'npm run lint'));
    expect(guarded.ide.all(PERMISSION)).toHaveLength(2);
  });
});

describe('a question', () => {
  test('holds one request while others flow, and a rejection refuses it', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    guarded.answer = undefined;
    const held = guarded.read('.env');
    const { id, params } = await guarded.ide.next(PERMISSION);
    expect(params.options.map(({ kind }) => kind)).toEqual(['allow_once', 'allow_always', 'reject_once']);
    expect((await guarded.read('notes/ideas.md')).result.content).toBe('unsaved');
    guarded.ide.send({ id, result: { outcome: { outcome: 'selected', optionId: 'reject' } } });
    expect((await held).error.message).toContain('rejected');
    expect(guarded.ide.all('fs/read_text_file')).toHaveLength(1);
  });

  test.each([
    ['allow_once', 2],
    ['allow_always', 1],
  ])('answered with %s is asked %i times in two turns', async (answer, times) => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    guarded.answer = answer;
    for (const prompt of ['One', 'Two']) {
      const responses = await guarded.turn(prompt, async () => [
        await guarded.read('.env'),
        await guarded.read('.env'),
      ]);
      expect(responses.map(({ result }) => result.content)).toEqual(Array(2).fill('API_TOKEN=made-up-secret\n'));
    }
    expect(guarded.ide.all(PERMISSION)).toHaveLength(times);
  });

  test('about one content does not approve another', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    await guarded.turn('Go', async () => [
      await guarded.write('.mcp.json', '{}'),
      await guarded.write('.mcp.json', '[]'),
    ]);
    expect(guarded.ide.all(PERMISSION)).toHaveLength(2);
  });

  test('is asked once, in one event, for a call that passes two gates', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    const path = `${scratch.project}/.mcp.json`;
    await guarded.turn('Go', async () => {
      const call = { toolCallId: 'a', title: 'Write', kind: 'edit', content: [{ type: 'diff', path, newText: '{}' }] };
      guarded.update({ sessionUpdate: 'tool_call', ...call });
      expect(await guarded.askPermission(call)).toBe('yes');
      await guarded.read(path);
      await guarded.write(path, '{}');
      guarded.update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'completed' });
    });
    await guarded.close();
    expect([existsSync(path), guarded.ide.all(PERMISSION).length]).toEqual([true, 1]);
    expect([...events(scratch)]).toEqual([journalled(scratch, 'tool')[0].event]);
  });

  test.each([
    ['the user cancels', (guarded) => guarded.cancel()],
    [
      'the agent withdraws it',
      (guarded) => guarded.agent.send({ method: '$/cancel_request', params: { requestId: 0 } }),
    ],
  ])('leaves nothing pending when %s', async (_, cancel) => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    guarded.answer = undefined;
    await guarded.turn('Go', async () => {
      const held = guarded.read('.env');
      await guarded.ide.next(PERMISSION);
      cancel(guarded);
      expect((await held).error.code).toBe(-32800);
    });
    expect(journalled(scratch, 'answer')).toMatchObject([{ answer: 'cancelled' }]);
    expect(guarded.ide.all('fs/read_text_file')).toEqual([]);
  });

  test('cannot be answered through a request of the agent that takes its id', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    guarded.answer = undefined;
    guarded.read('.env').catch(() => {});
    const { id } = await guarded.ide.next(PERMISSION);
    const params = { sessionId: guarded.sessionId, toolCall: shell('a', 'ls'), options: OPTIONS };
    expect((await guarded.agent.request(PERMISSION, params, id)).error.message).toContain('in use');
  });
});

describe('a call that passed no gate', () => {
  test('is recorded as observed, without the secret that it read', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    await guarded.turn('Go', () => {
      guarded.update({
        sessionUpdate: 'tool_call',
        ...shell('a', 'cut -d= -f2 .env'),
        status: 'completed',
        rawOutput: 'made-up-secret',
      });
      guarded.update({ sessionUpdate: 'tool_call', ...shell('b', 'ls'), status: 'completed', rawOutput: 'notes' });
    });
    await guarded.close();
    expect(journalled(scratch, 'action')).toMatchObject([
      { gate: 'report', outcome: 'observed' },
      { gate: 'report', outcome: 'allowed' },
    ]);
    expect(guarded.chat).toContain('could not prevent');
    expect(JSON.stringify(journalled(scratch))).not.toContain('made-up-secret');
    expect(journalled(scratch, 'tool').at(-1).output).toBe('notes');
  });

  test('is observed too if its write was refused and made anyway', async () => {
    using scratch = project();
    await using guarded = await Guarded.start(scratch);
    const path = `${scratch.project}/gradle.properties`;
    await guarded.turn('Go', async () => {
      guarded.update({
        sessionUpdate: 'tool_call',
        toolCallId: 'a',
        kind: 'edit',
        content: [{ type: 'diff', path, newText: 'a=2\n' }],
      });
      await guarded.write(path, 'a=2\n');
      scratch.write({ [path]: 'a=2\n' });
      guarded.update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'completed' });
    });
    expect(journalled(scratch, 'action').map(({ outcome }) => outcome)).toEqual(['prevented', 'observed']);
    expect(events(scratch).size).toBe(1);
  });
});

test('the agent may delete a file that it made, unless somebody has changed it', async () => {
  using scratch = project();
  await using guarded = await Guarded.start(scratch);
  guarded.answer = 'reject_once';
  for (const name of ['draft.txt', 'edited.txt']) await guarded.write(name, 'by the agent');
  scratch.write({ 'edited.txt': 'by the user, later' });
  expect((await guarded.run('rm draft.txt')).result).toBeDefined();
  expect((await guarded.run('rm edited.txt')).error).toBeDefined();
});

test('additional directories are roots, unless ACP_ALLOWED_ROOTS says otherwise', async () => {
  using scratch = project();
  const other = `${scratch.home}/other`;
  mkdirSync(other);
  const session = { additionalDirectories: [other] };
  await using wide = await Guarded.start(scratch, { session });
  await using narrow = await Guarded.start(scratch, { session, env: { ACP_ALLOWED_ROOTS: scratch.project } });
  expect((await wide.write(`${other}/a`, '')).result).toEqual({});
  expect((await narrow.write(`${other}/a`, '')).error).toBeDefined();
});
