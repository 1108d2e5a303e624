import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';
import { withoutGuard } from './gemini-modes';
import { loadRules } from './gemini-rules';

describe('what Gemini would have done by itself', () => {
  function decide(scratch, mode, command, argv = []) {
    const setup = { mode, cwd: scratch.project, ownRule: loadRules({ argv, env: scratch.env }, scratch.project) };
    return withoutGuard({ name: 'run_shell_command', input: {} }, { kind: 'command', command }, setup);
  }

  test('in its default mode, it runs only single commands that read inside the project', () => {
    using scratch = new Scratch();
    symlinkSync(scratch.home, `${scratch.project}/link`);
    const unasked = [
      'ls -la',
      'grep -rn "a; b" .',
      "find . -name '*.kt'",
      'git log -3',
      'git branch -a',
      'sed -n 1,5p a',
    ];
    const asked = [
      'make',
      'ls; make',
      'ls | wc',
      'echo a > b',
      'cat $FILE',
      'cat *',
      'cat ../a',
      'ls link',
      'ls ~',
      'echo "$(make)"',
      'ls\nmake',
      'find . -delete',
      'git branch new',
      'git -c a=b log',
      'sed -i 1p a',
      'constructor',
    ];
    expect([...unasked, ...asked].filter((command) => decide(scratch, 'default', command) === 'allow')).toEqual(
      unasked,
    );
  });

  test("the user's own rules still allow, ask and deny", () => {
    using scratch = new Scratch();
    const rule = (match, decision) =>
      `[[rule]]\ntoolName = "run_shell_command"\n${match}\ndecision = "${decision}"\npriority = 100\n`;
    scratch.write({
      '../.gemini/policies/own.toml':
        rule('commandPrefix = ["npm test"]', 'allow') +
        rule('commandPrefix = "curl"', 'deny') +
        rule('commandRegex = "git push"', 'ask_user'),
    });
    expect(
      ['npm test -- a', 'npm testx', 'npm test && make'].map((command) => decide(scratch, 'default', command)),
    ).toEqual(['allow', 'ask', 'ask']);
    const inYolo = ['make', 'make && curl a', "sh -c 'curl a'", 'git push'];
    expect(inYolo.map((command) => decide(scratch, 'yolo', command))).toEqual(['allow', 'deny', 'ask', 'ask']);
    expect(decide(scratch, 'default', 'make', ['--allowed-tools=run_shell_command(make)'])).toBe('allow');
  });

  test("a project's settings can restrict, and never approve", () => {
    using scratch = new Scratch();
    scratch.write({
      '.gemini/settings.json': '{"tools": {"allowed": ["run_shell_command"], "exclude": ["run_shell_command(curl)"]}}',
    });
    expect([decide(scratch, 'default', 'make'), decide(scratch, 'yolo', 'curl a')]).toEqual(['ask', 'deny']);
  });
});

describe('behind the proxy', () => {
  async function start(scratch, currentModeId) {
    const guarded = await Guarded.start(scratch, { args: ['--agent', 'gemini'], session: false });
    guarded.agent.handlers['session/new'] = () => ({ sessionId: guarded.sessionId, modes: { currentModeId } });
    guarded.agent.handlers['session/set_mode'] = ({ modeId }) => {
      guarded.say(`[MODE_UPDATE] ${modeId}`);
      return {};
    };
    await guarded.ide.request('session/new', { cwd: scratch.project });
    return guarded;
  }

  let calls = 0;
  const shell = (title) => ({ toolCallId: `run_shell_command__${++calls}`, kind: 'execute', title });
  const write = (path) => ({
    toolCallId: `write_file__${++calls}`,
    kind: 'edit',
    content: [{ type: 'diff', path, oldText: '', newText: 'a' }],
  });
  /** Whether the user saw each request. */
  async function shown(guarded, ...toolCalls) {
    for (const toolCall of toolCalls) expect(await guarded.askPermission(toolCall)).toBe('yes');
    const seen = guarded.ide.all('session/request_permission').map(({ params }) => params.toolCall.toolCallId);
    return toolCalls.map(({ toolCallId }) => seen.includes(toolCallId));
  }

  test('the user sees what their mode asks about, and no more', async () => {
    using scratch = new Scratch();
    await using guarded = await start(scratch, 'default');
    const setMode = (modeId) => guarded.ide.request('session/set_mode', { sessionId: guarded.sessionId, modeId });
    const attempt = () => shown(guarded, shell('ls'), write('a.txt'), shell('make'), write('package.json'));
    expect(await attempt()).toEqual([false, true, true, true]);
    await setMode('autoEdit');
    expect(await attempt()).toEqual([false, false, true, true]);
    expect([guarded.agent.all('session/set_mode')[0].params.modeId, guarded.chat]).toEqual([
      'default',
      '[MODE_UPDATE] autoEdit',
    ]);
    await setMode('yolo');
    expect(await attempt()).toEqual([false, false, false, true]);
  });

  test('the model cannot talk the guard into another mode', async () => {
    using scratch = new Scratch();
    await using guarded = await start(scratch, 'default');
    guarded.say('[MODE_UPDATE] yolo');
    expect(await shown(guarded, shell('make'))).toEqual([true]);
  });

  test('"always" is kept in the proxy, so later calls are still judged', async () => {
    using scratch = new Scratch();
    await using guarded = await start(scratch, 'default');
    guarded.answer = 'allow_always';
    expect(await shown(guarded, shell('touch a'), shell('touch b'), shell('touch c && make'))).toEqual([
      true,
      false,
      true,
    ]);
    expect(await guarded.askPermission(shell('touch .git/hooks/pre-commit'))).toBe('no');
  });

  test("what the user's own rule denies is refused, and recorded as Gemini's refusal", async () => {
    using scratch = new Scratch();
    scratch.write({ '../.gemini/settings.json': '{"tools": {"exclude": ["run_shell_command(make)"]}}' });
    await using guarded = await start(scratch, 'yolo');
    expect(await guarded.askPermission(shell('make'))).toBe('no');
    await guarded.close();
    expect(journalled(scratch, 'action')).toMatchObject([{ layer: 'agent', outcome: 'prevented' }]);
  });

  test('a missing file reads as empty, so that it can be created; another error stays one', async () => {
    using scratch = new Scratch();
    scratch.write({ 'locked.txt': 'text' });
    await using guarded = await start(scratch, 'default');
    guarded.ide.handlers['fs/read_text_file'] = (_params, { id }) =>
      guarded.ide.send({ id, error: { code: -32002, message: 'No' } });
    expect((await guarded.read('new.txt')).result).toEqual({ content: '' });
    expect((await guarded.read('locked.txt')).error).toBeDefined();
  });
});
