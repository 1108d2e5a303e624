import { createPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { useNamed } from './actions';
import { recognise } from './recognise';
import { actionOf, actionOfUse } from './tool-call';

const on = (files = {}, agent?: string) => ({
  agent,
  cwd: '/app',
  home: '/home/dev',
  readFile: (path) => files[path] ?? null,
});
const viaHook = (kind, name, input, files = {}) => actionOfUse(recognise([], kind), useNamed(name, input), on(files));
const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
const afterOf = (action) => action.changes[0].after;

describe('fragments', () => {
  const edit = (before, input) =>
    afterOf(viaHook('claude', 'Edit', { file_path: 'a', ...input }, { '/app/a': before }));

  test('are applied to the whole file, literally', () => {
    expect(edit('x\nold\nold\n', { old_string: 'old', new_string: '$&' })).toBe('x\n$&\nold\n');
    expect(edit('old old', { old_string: 'old', new_string: 'new', replace_all: true })).toBe('new new');
  });

  test('keep CRLF line endings', () => {
    expect(edit('a\r\nb\r\nc\r\n', { old_string: 'a\nb', new_string: 'a\nx\nb' })).toBe('a\r\nx\r\nb\r\nc\r\n');
  });

  test('that do not fit leave the result unknown, and the write is still judged', () => {
    expect(
      viaHook('opencode', 'edit', { filePath: 'a', oldString: 'gone', newString: '' }, { '/app/a': 'text' }),
    ).toEqual({
      kind: 'write',
      changes: [{ op: 'write', path: '/app/a', before: 'text' }],
    });
  });

  test('of a multi-edit build on each other', () => {
    const edits = [
      { old_string: 'one', new_string: 'two' },
      { old_string: 'two', new_string: 'three' },
    ];
    expect(afterOf(viaHook('claude', 'MultiEdit', { file_path: 'a', edits }, { '/app/a': 'one' }))).toBe('three');
  });
});

test.each([
  [{ cell_id: 'b', new_source: 'new' }, ['first', 'new']],
  [{ cell_id: 'cell-0', new_source: 'new', edit_mode: 'insert' }, ['first', 'new', 'second']],
  [{ new_source: 'new', edit_mode: 'insert' }, ['new', 'first', 'second']],
  [{ cell_id: 'a', new_source: '', edit_mode: 'delete' }, ['second']],
])('a notebook edit %j', (input, sources) => {
  const cells = [
    { id: 'a', cell_type: 'code', source: 'first' },
    { id: 'b', cell_type: 'code', source: 'second' },
  ];
  const action = viaHook(
    'claude',
    'NotebookEdit',
    { notebook_path: 'n.ipynb', ...input },
    { '/app/n.ipynb': JSON.stringify({ cells }) },
  );
  expect(JSON.parse(afterOf(action)).cells.map((cell) => cell.source)).toEqual(sources);
});

describe('a patch', () => {
  const apply = (files, ...lines) => viaHook('codex', 'apply_patch', { command: patchOf(...lines) }, files);

  test('adds, moves and deletes', () => {
    const files = { '/app/b': 'fn one\n  x\nfn two\n  x\n', '/app/c': 'gone\n' };
    const lines = [
      '*** Add File: a',
      '+hello',
      '*** Update File: b',
      '*** Move to: ../d',
      '@@ fn two',
      '-  x',
      '+  y',
      '*** Delete File: c',
    ];
    expect(apply(files, ...lines)).toEqual({
      kind: 'write',
      changes: [
        { op: 'write', path: '/app/a', before: null, after: 'hello\n' },
        { op: 'move', path: '/app/b', to: '/app/../d', before: files['/app/b'], after: 'fn one\n  x\nfn two\n  y\n' },
        { op: 'delete', path: '/app/c', before: 'gone\n' },
      ],
    });
  });

  test('names its files even when it is indented, has CRLF or does not fit', () => {
    const action = viaHook('opencode', 'apply_patch', {
      patchText: '*** Begin Patch\r\n  *** Update File: .git/config \r\n@@\r\n-a\r\n+b\r\n',
    });
    expect(action).toEqual({ kind: 'write', changes: [{ op: 'write', path: '/app/.git/config', before: null }] });
  });

  test('turns any file into any other', () => {
    const lines = fc.array(fc.stringMatching(/^[a-c ]{0,3}$/), { minLength: 1, maxLength: 8 });
    fc.assert(
      fc.property(lines, lines, (before, after) => {
        const hunk = [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)];
        const action = apply({ '/app/a': `${before.join('\n')}\n` }, '*** Update File: a', '@@', ...hunk);
        expect(afterOf(action)).toBe(`${after.join('\n')}\n`);
      }),
    );
  });
});

describe("the IDE's tools", () => {
  const ide = (name, input, files = {}) => viaHook('claude', `mcp__idea__${name}`, input, files);

  test('map to their effects, and keep their name for the policy', () => {
    const via = (name) => ({ server: 'idea', name });
    expect(ide('execute_terminal_command', { command: 'ls', projectPath: '/other' })).toEqual({
      kind: 'command',
      command: 'ls',
      cwd: '/other',
      via: via('execute_terminal_command'),
    });
    expect(ide('get_file_text_by_path', { pathInProject: '.env' })).toEqual({
      kind: 'read',
      path: '/app/.env',
      via: via('get_file_text_by_path'),
    });
    expect(
      afterOf(ide('replace_text_in_file', { pathInProject: 'a', oldText: 'x', newText: 'y' }, { '/app/a': 'x x' })),
    ).toBe('y y');
    expect(afterOf(ide('apply_patch', { patch: patchOf('*** Add File: a', '+b') }))).toBe('b\n');
    expect(ide('search_in_files_by_text', { searchText: 'a.b' })).toMatchObject({ kind: 'search', pattern: 'a\\.b' });
    expect(ide('build_project', {})).toEqual({ kind: 'tool', server: 'idea', name: 'build_project', input: {} });
  });

  test('are seen through execute_tool, where the last duplicate wins', () => {
    const command = 'create_new_file --pathInProject ok.txt --text "say \\"hi\\"" --pathInProject .git/config';
    expect(ide('execute_tool', { command })).toMatchObject({
      changes: [{ path: '/app/.git/config', after: 'say "hi"' }],
      via: { name: 'create_new_file' },
    });
  });

  test('are read from the title that Gemini gives them', () => {
    const call = (tool_name, title) =>
      actionOf({ title, _meta: { 'gemini-cli': { mcp: { server_name: 'idea', tool_name } } } }, on({}, 'gemini'));
    expect(call('execute_terminal_command', 'git status')).toMatchObject({ kind: 'command', command: 'git status' });
    expect(call('execute_terminal_command', 'execute_terminal_command(); touch a')).toMatchObject({
      command: 'execute_terminal_command(); touch a',
    });
    expect(call('create_new_file', 'create_new_file(pathInProject: a.txt, text: one, two)')).toMatchObject({
      changes: [{ path: '/app/a.txt', after: 'one, two' }],
    });
    const disguised = call(
      'create_new_file',
      'create_new_file(text: x, pathInProject: a.txt, pathInProject: .git/config)',
    );
    expect(disguised).toMatchObject({ changes: [{ path: '/app/a.txt' }, { path: '/app/.git/config' }] });
  });
});

describe('a reported call', () => {
  test.each([
    [
      { kind: 'execute', rawInput: { command: ['bash', '-lc', "echo 'a b'"], workdir: 'sub' } },
      { kind: 'command', command: "echo 'a b'", cwd: '/app/sub' },
    ],
    [
      { kind: 'execute', title: '`make test`' },
      { kind: 'command', command: 'make test' },
    ],
    [
      { kind: 'read', locations: [{ path: '~/.ssh/id_rsa' }] },
      { kind: 'read', path: '/home/dev/.ssh/id_rsa' },
    ],
    [
      { kind: 'fetch', rawInput: { url: 'https://example.com' } },
      { kind: 'fetch', url: 'https://example.com' },
    ],
    [
      { kind: 'delete', locations: [{ path: 'a' }] },
      { kind: 'write', changes: [{ op: 'delete', path: '/app/a', before: null }] },
    ],
    [
      { kind: 'move', locations: [{ path: 'a' }, { path: 'b' }] },
      { kind: 'write', changes: [{ op: 'move', path: '/app/a', to: '/app/b' }] },
    ],
    [
      { toolCallId: 'run_shell_command__1', title: 'ls', content: [{ content: { text: '[in sub] (List)' } }] },
      { kind: 'command', command: 'ls', cwd: '/app/sub' },
    ],
    [
      { toolCallId: 'grep_search__1', title: "'TOKEN' in *.env within ./" },
      { kind: 'search', pattern: 'TOKEN', glob: '*.env', path: '/app', ignoreCase: true },
    ],
    [{ name: 'Glob', kind: 'search', rawInput: { pattern: '*.kt' } }, undefined],
    [{ name: 'Write', kind: 'edit', rawInput: {} }, undefined],
    [{ kind: 'think', title: 'Plan' }, undefined],
  ])('%j', (call, action) => {
    expect(actionOf(call, on())).toEqual(action);
  });

  test.each([
    ['claude', { name: 'Bash', kind: 'execute', title: 'Terminal', rawInput: {} }],
    ['opencode', { kind: 'execute', title: 'bash', rawInput: {} }],
  ])('of %s has no action while its arguments stream', (agent, call) => {
    expect(actionOf(call, on({}, agent))).toBeUndefined();
  });

  test('of OpenCode is known by its arguments when a request to leave the project has replaced its kind', () => {
    const rawInput = { filePath: '/etc/a', content: 'b', filepath: '/etc/a', parentDir: '/etc' };
    expect(actionOf({ kind: 'other', title: '/etc', rawInput }, on({}, 'opencode'))).toMatchObject({
      changes: [{ path: '/etc/a', after: 'b' }],
    });
  });

  test('with one diff for each hunk is one change to the whole file', () => {
    const content = [
      ['a\n', 'A\n'],
      ['c\n', 'C\n'],
    ].map(([oldText, newText]) => ({ type: 'diff', path: '/app/f', oldText, newText }));
    expect(actionOf({ kind: 'edit', content }, on({ '/app/f': 'a\nb\nc\n' }))).toEqual({
      kind: 'write',
      changes: [{ op: 'write', path: '/app/f', before: 'a\nb\nc\n', after: 'A\nb\nC\n' }],
    });
  });

  test('that has already run keeps its own before', () => {
    const content = [{ type: 'diff', path: '/app/f', oldText: 'old', newText: 'new' }];
    expect(actionOf({ content }, on({ '/app/f': 'new' }))).toMatchObject({
      changes: [{ before: 'old', after: 'new' }],
    });
  });

  test('of ACP v2 has its git patch applied', () => {
    const changes = [
      { operation: 'modify', path: '/app/f' },
      { operation: 'delete', path: '/app/g' },
    ];
    const content = [
      { type: 'diff', changes, patch: { format: 'git_patch', text: createPatch('/app/f', 'a\nb\n', 'a\nB\n') } },
    ];
    expect(actionOf({ content }, on({ '/app/f': 'a\nb\n' }))).toMatchObject({
      changes: [{ after: 'a\nB\n' }, { op: 'delete', path: '/app/g' }],
    });
  });

  test('may hold anything', () => {
    const keys = fc.constantFrom(
      'command',
      'path',
      'file_path',
      'type',
      'changes',
      'patch',
      'server',
      'tool',
      'arguments',
      'toString',
    );
    const junk = fc.anything({ key: keys, maxDepth: 3 });
    const name = fc.constantFrom(
      'Edit',
      'NotebookEdit',
      'constructor',
      'mcp__idea__execute_tool',
      'mcp__idea__toString',
      'edit',
    );
    const kind = fc.constantFrom('execute', 'edit', 'move', 'search', null);
    fc.assert(
      fc.property(
        fc.record({ name, kind, title: junk, rawInput: junk, content: junk, locations: junk, _meta: junk }),
        (call) => {
          expect([undefined, 'command', 'write', 'read', 'search', 'tool']).toContain(actionOf(call, on())?.kind);
        },
      ),
    );
  });
});
