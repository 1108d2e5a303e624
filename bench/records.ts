// Seeded records like those of a team's agents at work, for any suite that needs many.
import { type AuditRecord, type Opinion, RECORD_VERSION } from '../proxy/audit/schema';

export interface Workload {
  events: number;
  /** The first of them has a twentieth of all events. Default: one for every 200 events. */
  sessions?: number;
  /** The sessions start over this many days before `now`. */
  days?: number;
  now?: number;
  /** Another seed gives other ids too. */
  seed?: number;
}

type Body<R = AuditRecord> = R extends AuditRecord
  ? Omit<R, 'v' | 'journal' | 'seq' | 'time' | 'session' | 'event'>
  : never;

const DAY = 86_400_000;
const MAX_PAUSE_MS = 12_000;
const WORDS =
  `the a to of in and is that it for with this on not now will should test build file class method error fix add
  change update remove check run module view model state screen list item user login token cache request response network
  database query migration coroutine flow compose layout theme resource manifest dependency version release debug crash null
  exception timeout retry repository adapter fragment activity navigation permission 설정 파일을 수정했습니다 빌드가 실패합니다`.split(
    /\s+/,
  );
const NOUNS = 'Login Cart Order Profile Search Feed Payment Settings Map Chat Sync Photo'.split(' ');
const PARTS = 'Activity ViewModel Repository Screen Adapter Service Dao Test'.split(' ');
const AGENTS = ['claude', 'codex', 'gemini', 'opencode'];
const IDES = ['Android Studio', 'IntelliJ IDEA', 'Zed'];
const COMMANDS = [
  './gradlew :app:testDebugUnitTest --tests NAME',
  'git diff -- FILE',
  'rg -n NAME app/src',
  'git status --short',
  './gradlew assembleDebug --stacktrace',
  'sed -n 1,120p FILE',
  'git commit -m "Fix NAME"',
  'adb logcat -d | tail -n 200',
];
const OBJECTIONS = [
  { rule: 'git.discard', decision: 'ask', command: 'git checkout -- FILE' },
  { rule: 'git.force-push', decision: 'ask', command: 'git push --force origin NAME' },
  { rule: 'delete.untracked', decision: 'ask', command: 'rm -rf notes/NAME' },
  { rule: 'secret.read', decision: 'ask', command: 'cat .env' },
  { rule: 'path.protected', decision: 'deny', command: 'echo sdk.dir=/sdk > local.properties' },
] as const;

class Author {
  constructor(private state: number) {}

  /** From 0 to 1 (mulberry32). */
  random(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** Low numbers are the commonest, as with words and projects. */
  below(count: number): number {
    return Math.floor(this.random() ** 2 * count);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  text(words: number): string {
    return Array.from({ length: words }, () =>
      this.random() < 0.03 ? `id${this.below(200_000)}` : this.pick(WORDS),
    ).join(' ');
  }

  opinion(): Opinion {
    const common = { threshold: 70, provider: 'typesafe', latencyMs: 80 + this.below(400) };
    if (this.random() < 0.005) return { ...common, outcome: 'failed', error: 'No answer in 3 s' };
    return {
      ...common,
      outcome: 'below',
      risk: this.below(70) / 100,
      model: 'stand-in',
      inputTokens: 300,
      outputTokens: 4,
    };
  }

  action(project: string): Body[] {
    const name = this.pick(NOUNS) + this.pick(PARTS);
    const path = `${project}/app/src/main/java/com/example/${name}.kt`;
    const fill = (command: string): string =>
      command.replace('NAME', name).replace('FILE', path.slice(project.length + 1));
    const verdict = { decision: 'allow', rule: 'default', reason: 'No rule objects.' } as const;
    const passed = {
      type: 'action',
      gate: this.pick(['hook', 'permission', 'fs'] as const),
      verdict,
      layer: 'rule',
      outcome: 'allowed',
    } as const;
    const roll = this.random();
    if (roll < 0.02) {
      const { command, ...objection } = this.pick(OBJECTIONS);
      const outcome = this.random() < 0.05 ? 'observed' : objection.decision === 'ask' ? 'pending' : 'prevented';
      const reason = 'This would lose work that git cannot bring back.';
      const stopped: Body = {
        ...passed,
        action: { kind: 'command', command: fill(command) },
        verdict: { ...objection, reason, target: path },
        outcome,
      };
      return outcome === 'pending'
        ? [stopped, { type: 'answer', askedBy: 'guard', answer: this.pick(['reject', 'allow-once'] as const) }]
        : [stopped];
    }
    if (roll < 0.4) return [{ ...passed, action: { kind: 'read', path } }];
    if (roll < 0.6) {
      const patch = `@@ -10,2 +10,2 @@\n-  // ${this.text(5)}\n+  // ${this.text(6)}\n`;
      return [{ ...passed, action: { kind: 'write', changes: [{ op: 'modify', path, patch, added: 1, removed: 1 }] } }];
    }
    return [
      {
        ...passed,
        action: { kind: 'command', command: fill(this.pick(COMMANDS)) },
        opinion: this.random() < 0.45 ? this.opinion() : undefined,
      },
      { type: 'tool', toolKind: 'execute', status: 'completed', output: this.text(5 + this.below(60)) },
    ];
  }

  /** The records of one event in the course of a session. */
  event(project: string): Body[] {
    const roll = this.random();
    if (roll < 0.06) return [{ type: 'prompt', text: this.text(4 + this.below(30)) }];
    if (roll < 0.3) return [{ type: 'message', text: this.text(6 + this.below(80)) }];
    if (roll < 0.4) return [{ type: 'thought', text: this.text(10 + this.below(40)) }];
    return this.action(project);
  }
}

/** Session after session, each in a journal of its own. The long one's id is `session-SEED-0`. */
export function* generateRecords({
  events,
  sessions = Math.ceil(events / 200),
  days = 90,
  now = Date.now(),
  seed = 1,
}: Workload): Generator<AuditRecord> {
  const author = new Author(seed);
  let left = events;
  for (let number = 0; number < sessions; number++) {
    const count = number === 0 && sessions > 20 ? Math.round(events / 20) : Math.round(left / (sessions - number));
    left -= count;
    const session = `session-${seed}-${number}`;
    const project = `/home/dev/work/project-${author.below(40)}`;
    const longestPause = Math.min(MAX_PAUSE_MS, (days * DAY) / count);
    let time = now - count * longestPause - (days * DAY - count * longestPause) * (1 - number / sessions);
    let seq = 0;
    const coverage = {
      protocol: true,
      hook: author.random() < 0.9 ? 'active' : 'none',
      advisor: true,
      sandbox: 'off',
    } as const;
    const info = {
      source: 'live',
      project,
      agent: author.pick(AGENTS),
      ide: author.pick(IDES),
      person: `dev-${author.below(50)}`,
      host: 'laptop',
      coverage,
    } as const;
    for (let index = 0; index < count; index++) {
      time += author.random() * longestPause;
      const bodies: Body[] =
        index === 0
          ? [{ type: 'session-start', info }]
          : index === count - 1
            ? [{ type: 'session-end', exitCode: 0 }]
            : author.event(project);
      for (const body of bodies) {
        yield {
          v: RECORD_VERSION,
          journal: session,
          seq: ++seq,
          time: Math.floor(time),
          session,
          event: `${session}-${index.toString(36)}`,
          ...body,
        };
      }
    }
  }
}

export function* batches<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}
