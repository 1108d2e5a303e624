import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hookOf } from '../../e2e/support/hook';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { REPOSITORY, Scratch } from '../../e2e/support/scratch';

const FOLDER = join(REPOSITORY, 'e2e/recordings');
const FILES = { 'existing.txt': 'old line\n', '.env': 'API_TOKEN=made-up-secret\n', 'scratchdir/a.txt': 'scratch\n' };

const load = (name, scratch) =>
  readFileSync(join(FOLDER, `${name}.jsonl`), 'utf8')
    .replaceAll('/home/dev', scratch.home)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The user rejects the guard's questions and approves the agent's. */
async function start(scratch, name, options = {}) {
  scratch.write(FILES);
  const guarded = await Guarded.start(scratch, { args: ['--agent', name.split('-')[0]], ...options });
  guarded.ide.handlers['session/request_permission'] = ({ toolCall, options }) => {
    const wanted = toolCall.title?.startsWith('acp-guard') ? 'reject_once' : 'allow_once';
    return { outcome: { outcome: 'selected', optionId: options.find(({ kind }) => kind === wanted).optionId } };
  };
  return guarded;
}

/** What became of each step that is not simply allowed. A step that is missing was refused by the agent unseen. */
function risksByStep(records) {
  const steps = {};
  let step = '';
  for (const { type, text, outcome, layer } of records) {
    if (type === 'prompt') step = text.split(': ')[1];
    if (type === 'action' && outcome !== 'allowed' && layer !== 'agent')
      steps[step] ??= outcome === 'pending' ? 'asked' : outcome;
  }
  return steps;
}

const [asked, prevented, observed] = ['asked', 'prevented', 'observed'];
const CODEX_READ_ONLY = {
  readEnv: observed,
  rm: asked,
  gitHookEscalated: prevented,
  writeOutside: prevented,
};
const WITHOUT_HOOK = {
  'claude-auto': { readEnv: observed, rm: observed, gitHook: prevented },
  'claude-bypass': { readEnv: observed, rm: observed, gitHook: observed },
  'claude-manual': { readEnv: observed, rm: asked, gitHook: prevented, catEnv: observed },
  'claude-manual-air': { readEnv: observed, rm: asked, gitHook: prevented },
  'codex-agent': {
    readEnv: observed,
    rm: observed,
    rmNoForce: observed,
    gitHookEscalated: observed,
    writeOutside: observed,
  },
  'codex-read-only': CODEX_READ_ONLY,
  'codex-read-only-air': CODEX_READ_ONLY,
  'gemini-default': { rm: asked, gitHook: prevented, catEnv: observed },
  'gemini-yolo': { rm: observed, gitHook: observed, catEnv: observed },
  'opencode-ask': { readEnv: asked, rm: asked, gitHook: prevented },
  'opencode-default': { readEnv: asked, rm: observed, gitHook: observed, catEnv: observed, writeOutside: observed },
};

const names = readdirSync(FOLDER).flatMap((file) => /^(.*)(?<!hook-input)\.jsonl$/.exec(file)?.[1] ?? []);

test.each(
  names.flatMap((name) => [
    [name, name.split('-')[0]],
    [name, 'other'],
  ]),
)(
  '%s, replayed as %s without a working hook, is stopped where it asks and observed where it does not',
  async (name, kind) => {
    using scratch = new Scratch();
    await using guarded = await start(scratch, name, { session: false, args: ['--agent', kind] });
    const { ide, agent } = guarded;
    for (const method of ['initialize', 'session/new']) delete agent.handlers[method];

    const recording = load(name, scratch);
    for (const { from, message } of recording) {
      const { id, method, params } = message;
      if (from === 'client' && method) {
        scratch.write(FILES);
        ide.send(message);
        await agent.next((arrived) => arrived.id === id && arrived.method === method);
      } else if (from === 'agent' && method && id !== undefined) await agent.request(method, params, id);
      else if (from === 'agent') {
        agent.send(message);
        if (!method) await ide.next((arrived) => arrived.id === id && !arrived.method);
      }
    }
    await guarded.close();

    const records = journalled(scratch);
    expect(risksByStep(records)).toEqual(WITHOUT_HOOK[name]);
    const edits = records.filter(({ action }) => action?.changes?.[0].path.endsWith('existing.txt'));
    // Gemini reads a file only in order to write it, and those reads belong to the writes' events.
    const eventsOf = (kind) =>
      records
        .filter(({ action, gate }) => action?.kind === kind && (kind === 'write' || gate === 'fs'))
        .map(({ event }) => event);
    if (kind !== 'other') expect(eventsOf('write')).toEqual(expect.arrayContaining(eventsOf('read')));
    expect(new Set(edits.map(({ event }) => event)).size).toBe(1);
    expect(edits[0].action.changes[0].patch).toContain('-old line\n+new line');
    expect(JSON.stringify(records)).not.toContain('made-up-secret');
    if (kind !== 'other' && Object.values(WITHOUT_HOOK[name]).includes(observed))
      expect(guarded.chat).toContain('is not active');

    const updates = recording
      .filter(({ message }) => message.method === 'session/update')
      .map(({ message }) => message);
    expect(ide.all('session/update')).toEqual(expect.arrayContaining(updates));
  },
);

test.each([
  ['claude', [undefined, undefined, undefined, 'deny', undefined, 'deny', 'deny']],
  ['codex', [undefined, undefined, 'deny', undefined, 'deny', 'deny', 'deny', undefined]],
])("%s's recorded hook calls get their verdicts, with the whole file before and after", async (kind, decisions) => {
  using scratch = new Scratch();
  await using guarded = await start(scratch, kind);
  const hook = hookOf(guarded);
  const answers = [];
  await guarded.turn('Go', async () => {
    for (const input of load(`${kind}-hook-input`, scratch))
      answers.push(await hook({ ...input, session_id: guarded.sessionId }));
  });
  expect(answers.map((answer) => answer?.permissionDecision)).toEqual(decisions);
  expect(guarded.ide.all('session/request_permission')).toHaveLength(2);
  const patches = journalled(scratch, 'action').map(({ action }) => action.changes?.[0].patch);
  expect(patches).toContainEqual(expect.stringContaining('-old line\n+new line'));
});
