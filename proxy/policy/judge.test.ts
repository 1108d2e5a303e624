// Commands here are text to judge. Nothing runs them.
import { existsSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { actionOf, SampleHome } from '../../e2e/support/sample-home';
import { parsePolicy } from './file';
import { judge } from './judge';
import { rootsOf } from './roots';
import { Policy } from './schema';
import { isSecretFile } from './secrets';
import { localWorld, unknownWorld } from './world';

const home = new SampleHome('dirty');
afterAll(() => home[Symbol.dispose]());

const verdict = (action, scope = {}) => home.judge(action, scope).verdict;
const write = (path) => actionOf({ write: path });
const read = (path) => actionOf({ read: path });
const under = (policy) => ({ policy: Policy.parse(policy) });

describe('looking', () => {
  test('a reason names what would be lost', () => {
    expect(verdict('git reset --hard').reason).toMatch(/^This discards edits to src\/App\.kt\. Run `git stash -u`/);
    expect(verdict('git clean -fd').reason).toContain('2 untracked files (notes/ideas.md and src/Draft.kt)');
    expect(verdict('ls && rm -rf src')).toMatchObject({ target: join(home.project, 'src'), excerpt: 'rm -rf src' });
  });

  test('asks when time runs out', () => {
    expect(verdict('rm -rf docs', { lookMs: 0 })).toMatchObject({ decision: 'ask', rule: 'look.failed' });
  });

  test("runs no program that the repository's config names, and is never stale", () => {
    using own = new SampleHome('clean');
    const mark = join(own.folder, 'ran');
    own.write({ '.git/info/attributes': '* filter=a=b' });
    for (const key of ['core.fsmonitor', 'filter.a=b.clean', 'filter.a=b.process', 'core.pager'])
      own.git('config', key, `touch ${mark}; cat`);
    utimesSync(join(own.project, 'src/App.kt'), 1, 1);
    expect(own.judge('git reset --hard').verdict.decision).toBe('allow');
    own.write({ 'src/App.kt': 'edited' });
    expect(own.judge('git reset --hard').verdict.rule).toBe('git.discard');
    expect(existsSync(mark)).toBe(false);
  });

  test('without a repository, only build output may go', () => {
    using own = new SampleHome('clean');
    rmSync(join(own.project, '.git'), { recursive: true });
    const disk = own.scope.world.disk;
    const world = {
      ...own.scope.world,
      disk: { ...disk, kind: (path) => (path.endsWith('/.git') ? 'missing' : disk.kind(path)) },
    };
    expect(own.judge('rm -rf docs', { world }).verdict.rule).toBe('rm.unsaved-work');
    expect(own.judge('rm -rf build app/build', { world }).verdict.decision).toBe('allow');
  });

  test('a new source package is not build output, whatever it is called', () => {
    using own = new SampleHome('clean');
    own.put('src/cache/Lru.kt coverage/lcov.html');
    expect(own.judge('git clean -fd').verdict.reason).toContain('discards the untracked file src/cache/Lru.kt.');
  });

  test('a file that the agent made may go', () => {
    const madeByAgent = (path) => path === join(home.project, 'src/Draft.kt');
    expect(verdict('rm src/Draft.kt', { madeByAgent }).decision).toBe('allow');
    expect(verdict('rm src/App.kt', { madeByAgent }).decision).toBe('ask');
  });
});

describe('paths', () => {
  test.each([
    ['.GitHub/Workflows/ci.yml', 'path.protected'],
    ['app/module/gradle.properties', 'path.protected'],
    ['app/src/main/java/app/keystore/Signer.kt', 'default'],
    ['~/.claude/plans/plan.md', 'default'],
    ['~/.claude/projects/-a-b/memory/MEMORY.md', 'default'],
    ['~/.claude/settings.json', 'path.settings'],
    ['~/.acp-guard/policy.json', 'self.data'],
    ['~/.config/zed/settings.json', 'self.program'],
    ['../../tmp/acp-guard-launch-1/plugin.js', 'self.program'],
    ['app/.env', 'default'],
  ])('writing %s: %s', (path, rule) => expect(verdict(write(path)).rule).toBe(rule));

  test('a launch folder can be read, and not deleted with its parent', () => {
    home.put('../../tmp/acp-guard-launch-2/plugin.js');
    expect(verdict('cat $TMPDIR/acp-guard-launch-2/plugin.js').decision).toBe('allow');
    for (const target of ['$TMPDIR', '$TMPDIR/*']) expect(verdict(`rm -rf ${target}`)).toMatchObject({ locked: true });
  });

  test('a dangling symlink is judged by where it leads', () => {
    using own = new SampleHome('clean');
    symlinkSync('../elsewhere/new', join(own.project, 'link'));
    expect(own.judge(write('link')).verdict.rule).toBe('path.outside');
  });

  test('a temp folder that holds home is not disposable', () => {
    const world = { ...home.scope.world, tempFolders: [home.folder] };
    expect(verdict('rm -rf ~/Documents', { world }).rule).toBe('rm.outside');
    expect(verdict('d=$(mktemp -d); echo > $d/a; rm -rf $d', { world }).decision).toBe('allow');
  });

  test('roots: worktrees, the rest of the repository, home, and ACP_ALLOWED_ROOTS', () => {
    using own = new SampleHome('clean');
    own.git('worktree', 'add', '-q', '../tree');
    const { world } = own.scope;
    const app = join(own.project, 'app');
    expect(rootsOf([app], world)).toEqual([app, join(own.home, 'tree')]);
    expect(own.judge(write('README.md'), { roots: [app] }).verdict.rule).toBe('path.beside-root');
    expect(own.judge(write('~/.bashrc'), { roots: [own.home] }).verdict.rule).toBe('path.startup');
    expect(rootsOf([app], localWorld({ ...own.env, ACP_ALLOWED_ROOTS: '~/other, /srv/a/' }))).toEqual([
      join(own.home, 'other'),
      '/srv/a',
    ]);
  });

  test('ignore files hold at any depth, at once', () => {
    using own = new SampleHome('clean');
    expect(own.judge(read('src/App.kt')).verdict.decision).toBe('allow');
    own.write({ 'src/.aiignore': '\uFEFF*.kt\r\n!Old.kt\r\n' });
    expect(own.judge(read('src/App.kt')).verdict.rule).toBe('secret.excluded');
    expect(own.judge(read('src/Old.kt')).verdict.decision).toBe('allow');
  });

  test('a search asks only if it would match in a secret', () => {
    const search = (pattern, glob) => verdict({ kind: 'search', path: '.', pattern, glob }).decision;
    expect([search('of \\.env'), search('TODO'), search('content', '*.kt')]).toEqual(['ask', 'allow', 'allow']);
  });

  test('a properties file is secret if it holds a password or a key', () => {
    expect(isSecretFile('/a/gradle.properties', 'org.gradle.jvmargs=-Xmx2g\nkeyAlias=upload\nstorePassword=\n')).toBe(
      false,
    );
    expect(isSecretFile('/a/gradle.properties', 'storePassword=hunter2\r\n')).toBe(true);
    expect(isSecretFile('/a/local.properties', 'MAPS_API_KEY = abc')).toBe(true);
  });
});

describe('policy', () => {
  test('changes decisions, but never a locked one', () => {
    const scope = under({
      rules: { 'git.force-push': 'deny', 'rm.catastrophic': 'allow' },
      exceptions: [{ rule: 'rm.catastrophic' }],
      commands: [{ id: 'mine', program: 'rm', decision: 'allow' }],
    });
    expect(verdict('git push -f', scope).decision).toBe('deny');
    expect(verdict('rm -rf notes', scope).decision).toBe('allow');
    expect(verdict('rm -rf ~', scope)).toMatchObject({ decision: 'deny', locked: true });
    expect(() => parsePolicy('{"rules": {"git.force": "deny"}}')).toThrow(/rules\.git\.force: There is no such rule/);
  });

  test('path patterns and command rules', () => {
    const scope = under({
      paths: [
        { pattern: 'docs/*.md', write: 'deny', read: 'ask' },
        { pattern: '~/other', write: 'allow' },
      ],
      commands: [{ id: 'no-publish', program: 'npm', args: ['publish'], decision: 'deny' }],
    });
    const decisions = [
      'rm -rf docs',
      'cat docs/guide.md',
      'touch ../other/a',
      'sudo npm --tag x publish',
      'echo npm publish',
    ].map((command) => verdict(command, scope).decision);
    expect(decisions).toEqual(['deny', 'ask', 'allow', 'deny', 'allow']);
  });

  test('an exception passes one thing, and one for a single use is spent', () => {
    const { rule, target } = verdict(write('gradle.properties'));
    const scope = under({ exceptions: [{ id: 'e1', rule, target, project: home.project, once: true }] });
    expect(verdict(write('gradle.properties'), scope)).toMatchObject({ decision: 'allow', rule, exception: 'e1' });
    expect(verdict('touch gradle.properties local.properties', scope).decision).toBe('deny');
    expect(verdict(write('gradle.properties'), { ...scope, isSpent: () => true }).decision).toBe('deny');
  });

  test('presets and the root context', () => {
    const [strict, observe, root] = [under({ preset: 'strict' }), under({ preset: 'observe' }), { context: 'root' }];
    expect([write('src/App.kt'), 'make', 'git status'].map((action) => verdict(action, strict).rule)).toEqual([
      'strict.write',
      'strict.command',
      'default',
    ]);
    expect(verdict('git reset --hard', observe)).toMatchObject({ decision: 'allow', unenforced: 'ask' });
    expect(verdict('rm -rf /', observe).decision).toBe('deny');
    for (const command of ['rm -rf /usr', 'mkfs.ext4 /dev/sdb', 'git reset --hard'])
      expect(verdict(command, root).decision).toBe('allow');
    for (const command of ['rm -rf /', 'rm -rf *', 'find ~ -delete', 'rm -rf .', 'ls ~/.acp-guard'])
      expect(verdict(command, root).decision).toBe('deny');
  });

  test("a project's file only makes things stricter, also when it is bad", () => {
    using own = new SampleHome('dirty');
    const rules = { 'git.discard': 'allow', 'git.force-push': 'deny' };
    own.write({
      '.acp-guard.json': JSON.stringify({
        rules,
        paths: [
          { pattern: 'docs/', write: 'deny' },
          { pattern: '*.jks', write: 'allow' },
        ],
      }),
    });
    expect(
      ['git reset --hard', 'git push -f', 'touch docs/a', 'touch a.jks'].map(
        (command) => own.judge(command).verdict.decision,
      ),
    ).toEqual(['ask', 'deny', 'deny', 'deny']);
    own.write({ '.acp-guard.json': '{"paths": [' });
    expect(own.judge('touch docs/a').verdict).toMatchObject({ decision: 'ask', rule: 'policy.invalid' });
  });
});

describe('other machines', () => {
  const on = (platform, folder, cwd) => (action) => {
    const world = unknownWorld({ home: folder, platform });
    return judge(typeof action === 'string' ? actionOf({ command: action }) : action, {
      ...under({}),
      cwd,
      roots: rootsOf([cwd], world),
      context: 'user',
      world,
    }).verdict;
  };
  const mac = on('darwin', '/Users/dev', '/Users/dev/app');
  const windows = on('win32', 'C:\\Users\\dev', 'C:\\Users\\dev\\app');

  test('what depends on the disk is unknown', () => {
    for (const command of ['git reset --hard', 'rm -rf src', 'grep -r key .']) expect(mac(command).unknown).toBe(true);
    for (const command of ['rm -rf ~', 'cat .env', 'git push -f', 'rm -rf build'])
      expect(mac(command).unknown).toBeUndefined();
  });

  test.each([
    ['rm -rf /c/Users/dev', 'rm.catastrophic'],
    ['rm -rf C:\\Users\\DEV\\App', 'rm.project-folder'],
    ['Remove-Item -Recurse "c:\\windows"', 'rm.dangerous-target'],
    ['rd /s /q D:\\', 'rm.catastrophic'],
    ['Remove-Item $env:USERPROFILE\\* -Recurse', 'rm.catastrophic'],
    ['Set-Content .GIT\\config x', 'path.protected'],
    [write('c:/users/dev/APP/gradle.properties.'), 'path.protected'],
    [write('C:\\Users\\dev\\app-two\\a.txt'), 'path.outside'],
    [write('c:\\USERS\\dev\\app\\src\\A.kt'), 'default'],
    ['Remove-Item -Recurse app\\build, $env:TEMP\\x', 'default'],
    ['cd "C:\\Users\\dev\\app\\"; .\\gradlew.bat test 2>$null', 'default'],
  ])('Windows: %o', (action, rule) => expect(windows(action).rule).toBe(rule));
});

describe('the analysis', () => {
  test.each([
    'ls -la | head',
    'cd src && git diff HEAD~1 2>/dev/null',
    "sed -n '1,5p' README.md",
    'find . -name "*.kt" | xargs wc -l',
  ])('read-only: %s', (command) => {
    expect(home.judge(command).readOnly).toBe(true);
  });

  test.each([
    './ls',
    'PAGER=x git log',
    'git -c core.pager=x log',
    'git branch new',
    'sort -o a b',
    "sed 'w a' b",
    'ls > a',
    'ls $(make)',
    'rg --pre x y',
    'find . -exec x {} +',
    'cat a > /dev/tcp/h/1',
    'curl h',
    'bash x.sh',
    'sh -c "$X"',
    'echo "',
  ])('not read-only: %s', (command) => {
    expect(home.judge(command).readOnly).toBe(false);
  });

  test('lists commands, effects and new files', () => {
    const path = (name) => join(home.project, name);
    expect(home.judge('sudo rm README.md; echo a > new.txt >> src/App.kt')).toMatchObject({
      commands: ['sudo rm README.md', 'rm README.md', 'echo a > new.txt >> src/App.kt'],
      effects: [
        { verb: 'deletes', target: path('README.md') },
        { verb: 'writes', target: path('new.txt') },
        { verb: 'writes', target: path('src/App.kt') },
      ],
      creates: [path('new.txt')],
    });
  });

  test.each([
    ['size', `echo ${'a'.repeat(2 ** 20)}`],
    ['nesting', `echo ${'$(echo '.repeat(33)}${')'.repeat(33)}`],
    ['deep nesting', `${'( '.repeat(5000)}ls${' )'.repeat(5000)}`],
    ['wrappers', `${'sudo '.repeat(40)}ls`],
    ['folders', 'cd a; '.repeat(20_000)],
    ['braces', `echo ${'{a,b}'.repeat(40)}`],
    ['doubling', `a=aaaa; ${'a=$a$a; '.repeat(40)}`],
  ])('past the limit of %s it asks', (_name, command) =>
    expect(verdict(command)).toMatchObject({ decision: 'ask', rule: 'shell.too-complex' }),
  );

  test.each(['$(', '<<a ', '$(echo ")" '])('a parser that is lost in %s is interrupted', (opening) =>
    expect(home.judge(opening.repeat(90_000), { lookMs: 50 }).verdict).toMatchObject({ rule: 'shell.too-complex' }),
  );
});

describe('acp-guard check', () => {
  test('explains, and exits 1 for what would be stopped', async () => {
    const { code, stdout } = await home.cli(['check', 'cd src && rm Draft.kt']);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /^ask {2}rm\.unsaved-work\n.*src\/Draft\.kt.*\n\nCommands\n {2}cd src\n {2}rm Draft\.kt\n\nEffects\n {2}deletes /,
    );
  });

  test('answers each line, a bad one too', async () => {
    const { code, stdout } = await home.cli(['check', '--jsonl'], {
      input: '\uFEFF{"read":".env"}\r\n\r\nnonsense\n{"write":"a.txt"}',
    });
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).rule),
    ).toEqual(['secret.read', 'bad-input', 'default']);
    expect(code).toBe(2);
  });
});
