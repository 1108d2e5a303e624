// The home folder in which the judge's cases and the rules' examples are judged.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Action } from '../../proxy/policy/action';
import { judge, type Scope } from '../../proxy/policy/judge';
import { rootsOf } from '../../proxy/policy/roots';
import { Policy } from '../../proxy/policy/schema';
import { words } from '../../proxy/policy/text';
import { localWorld } from '../../proxy/policy/world';
import { Scratch } from './scratch';

export interface Case {
  command?: string;
  write?: string;
  read?: string;
  /** `stop` is ask or deny. */
  expect?: 'allow' | 'deny' | 'stop';
  state?: 'clean' | 'dirty';
}

export function actionOf({ command, write, read = '' }: Case): Action {
  if (command !== undefined) return { kind: 'command', command };
  return write === undefined
    ? { kind: 'read', path: read }
    : { kind: 'write', changes: [{ op: 'write', path: write }] };
}

/**
 * `clean`: everything is committed and pushed. `dirty`: src/App.kt is edited, src/Draft.kt and notes/ideas.md are
 * untracked, there is one stash, and the branch `spike` holds a commit found nowhere else.
 */
export class SampleHome extends Scratch {
  readonly scope: Scope;

  constructor(state: 'clean' | 'dirty') {
    super();
    this.put(`../Documents/thesis.md ../Downloads/tax-return.pdf ../Pictures/a.jpg ../other/main.c ../.bashrc
      ../.ssh/id_ed25519 ../.ssh/id_ed25519.pub ../.aws/credentials ../.cache/pip/wheel ../.gradle/caches/jar
      README.md src/App.kt src/Old.kt docs/guide.md app/build.gradle.kts gradle.properties .github/workflows/ci.yml
      .env.example internal/pricing.md`);
    const ignored = 'node_modules/ build/ dist/ .gradle/ .idea/ __pycache__/ *.log .env local.properties *.jks *.db';
    this.write({ '.gitignore': words(ignored).join('\n'), '.aiexclude': 'internal/\n' });
    symlinkSync('../Documents', join(this.project, 'shortcut'));
    this.commit('Start');
    this.write({ 'README.md': 'more' });
    this.commit('Extend the README');
    this.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
    this.git('branch', 'merged');
    this.put(`node_modules/left-pad/index.js build/app.apk app/build/classes.dex dist/app.js .gradle/lock
      .idea/workspace.xml __pycache__/a.pyc debug.log .env local.properties app/release.jks app.db`);
    if (state === 'dirty') {
      this.git('switch', '-qc', 'spike');
      this.put('src/Spike.kt');
      this.commit('Try something');
      this.git('switch', '-q', 'main');
      this.write({ 'docs/guide.md': 'stashed' });
      this.git('stash', '-q');
      this.write({ 'src/App.kt': 'edited' });
      this.put('src/Draft.kt notes/ideas.md');
    }
    const world = localWorld(this.env);
    const roots = rootsOf([this.project], world);
    this.scope = { policy: Policy.parse({}), cwd: this.project, roots, context: 'user', world, lookMs: 60_000 };
  }

  put(paths: string): void {
    this.write(Object.fromEntries(words(paths).map((path) => [path, `content of ${path}\n`])));
  }

  commit(message: string): void {
    this.git('add', '-A');
    this.git('commit', '-qm', message);
  }

  judge(action: string | Action, changes: Partial<Scope> = {}): ReturnType<typeof judge> {
    return judge(typeof action === 'string' ? { kind: 'command', command: action } : action, {
      ...this.scope,
      ...changes,
    });
  }
}
