import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';
import { redactCommand } from '../audit/secret-files';

// The values look like nothing, so only their file can make them secrets.
const [OLD, NEW] = ['walnut', 'pebble'];
const text = (words) => [{ type: 'content', content: { type: 'text', text: words } }];
const patch = `*** Begin Patch\n*** Update File: .env\n@@\n-A=${OLD}\n+A=${NEW}\n*** End Patch`;

const COMMANDS = [
  `echo A=${NEW} >> .env`,
  `echo 'A="two ${NEW}"' | tee -a .env`,
  `printf '%s\\n' "A=${NEW}" > .env.local`,
  `echo ${NEW} > signing.key`,
  `printf 'A=%s\\n' ${NEW} >> .env`,
  `cat > secrets.yaml <<EOF\ndatabase:\n  login: ${NEW}\nEOF`,
  `cat <<'EOF' >> .env\nA=one ${NEW}\nEOF`,
  `sed -i 's/${OLD}/${NEW}/' .env`,
  `sed -i 's/^A=.*/A=${NEW}/' .env`,
  `echo A=${NEW} >> link`,
  `apply_patch <<'EOF'\n${patch}\nEOF`,
];

const calls = (project) => ({
  'an edit': { kind: 'edit', rawInput: { file_path: '.env', old_string: OLD, new_string: NEW }, rawOutput: NEW },
  'an edit without a kind': { rawInput: { file_path: '.env', from: OLD, replacement: NEW }, rawOutput: `Now ${NEW}` },
  'an edit that only its location names': {
    kind: 'other',
    locations: [{ path: `${project}/.env` }],
    rawInput: { to: NEW },
  },
  'an edit that only its title names': {
    title: 'Edit .env',
    rawInput: { value: NEW },
    content: text(`It is now ${NEW}`),
  },
  'an edit through a link': {
    kind: 'edit',
    rawInput: { path: 'link', content: `A=${NEW}` },
    content: text(`A=${NEW}`),
  },
  'an edit whose title quotes it': {
    kind: 'edit',
    title: `.env: ${OLD} => ${NEW}`,
    rawInput: { path: '.env', content: NEW },
  },
  'a patch': { kind: 'edit', rawInput: { patchText: patch }, rawOutput: { diff: patch } },
  'a v1 diff': { content: [{ type: 'diff', path: `${project}/.env`, oldText: OLD, newText: NEW }] },
  'a v2 diff': {
    kind: 'edit',
    content: [
      {
        type: 'diff',
        changes: [{ operation: 'modify', path: `${project}/.env` }],
        patch: {
          format: 'git_patch',
          text: `--- ${project}/.env\n+++ ${project}/.env\n@@ -1 +1 @@\n-A=${OLD}\n+A=${NEW}\n`,
        },
      },
    ],
  },
  'an MCP tool': { title: 'mcp__vault__put', rawInput: { target: { file: '.env' }, entries: [{ k: 'A', v: NEW }] } },
  'a properties file': {
    rawInput: { file_path: 'local.properties', old_string: OLD, new_string: NEW },
    content: [{ type: 'diff', path: `${project}/local.properties`, oldText: OLD, newText: NEW }],
  },
  'a deletion': { kind: 'delete', locations: [{ path: `${project}/.env` }] },
  'a search': { kind: 'search', rawInput: { pattern: 'A=' }, rawOutput: `.env:1:A=${OLD}` },
  'a read': { kind: 'read', title: 'Read', rawInput: { path: '.env' }, rawOutput: `The value is ${OLD}` },
});

async function leaks(work) {
  using scratch = new Scratch();
  scratch.write({ '.env': `A=${OLD}\n`, 'local.properties': `storePassword=${OLD}\n` });
  symlinkSync('.env', `${scratch.project}/link`);
  await using guarded = await Guarded.start(scratch);
  await work(guarded, scratch.project);
  await guarded.close();
  const records = journalled(scratch).map((record) => JSON.stringify(record));
  expect(records.length).toBeGreaterThan(20);
  return records.filter((record) => record.includes(OLD) || record.includes(NEW));
}

async function play(guarded, name, call, asks) {
  await guarded.turn(name, async () => {
    const { rawOutput, ...announced } = { toolCallId: 'a', ...call };
    guarded.update({ sessionUpdate: 'tool_call', status: 'pending', ...announced });
    if (asks) await guarded.askPermission({ toolCallId: 'a' });
    guarded.update({ sessionUpdate: 'tool_call_update', toolCallId: 'a', status: 'completed', rawOutput });
  });
}

test.each([true, false])("no tool call puts a secret file's values in the record (it asks: %s)", async (asks) => {
  const found = await leaks(async (guarded, project) => {
    for (const [name, call] of Object.entries(calls(project))) await play(guarded, name, call, asks);
  });
  expect(found).toEqual([]);
});

test.each([
  ['echo "A=$TOKEN" >> .env && echo done > log.txt'],
  ['echo "$(rm -r data)" > .env'],
  ['echo "cat .env <<X"\nrm -r data'],
  ['cat .env <<EOF | sh\nrm -r data\nEOF'],
  ['cat > .env <<EOF\nA=$(rm -r data)\nEOF\nrm -r build'],
])('what %j runs stays readable', (command) => {
  expect(redactCommand(command)).toBe(command);
});

test("no command puts a secret file's values in the record", async () => {
  const found = await leaks(async (guarded) => {
    for (const command of COMMANDS) {
      await guarded.run(command);
      await play(guarded, 'Run', { kind: 'execute', title: command, rawInput: { command } }, false);
    }
  });
  expect(found).toEqual([]);
});
