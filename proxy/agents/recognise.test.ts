import { expect, test } from 'vitest';
import { agentName, recognise } from './recognise';

test.each([
  ['claude', 'claude-agent-acp'],
  ['claude', '/usr/local/bin/claude-code-acp'],
  ['claude', 'npx -y @agentclientprotocol/claude-agent-acp@0.117.1'],
  ['claude', 'npx --yes @zed-industries/claude-code-acp@latest'],
  [
    'claude',
    '/usr/bin/node --max-old-space-size=4096 /lib/node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js',
  ],
  ['claude', 'C:\\node\\node.exe C:\\npm\\node_modules\\@agentclientprotocol\\claude-agent-acp\\dist\\index.js'],
  ['codex', 'npx -p @agentclientprotocol/codex-acp codex-acp'],
  ['codex', 'npm exec -- @agentclientprotocol/codex-acp'],
  ['codex', '/cache/codex-acp-aarch64-apple-darwin'],
  ['codex', 'cmd /c CODEX-ACP.CMD'],
  ['gemini', '/usr/bin/node /usr/bin/gemini --acp'],
  ['gemini', '/usr/bin/node /usr/lib/node_modules/npm/bin/npx-cli.js -y @google/gemini-cli --acp'],
  ['gemini', 'env -u DEBUG GEMINI_MODEL=x pnpm dlx @google/gemini-cli --acp'],
  ['opencode', 'bunx opencode-ai@1.19.5 acp'],
  ['opencode', '/home/dev/.opencode/bin/opencode acp'],
  [undefined, 'my-agent --model gemini'],
  [undefined, 'node agent.js claude-agent-acp'],
  [undefined, 'node /home/dev/gemini/agent.js'],
  [undefined, 'npx @evil/gemini --acp'],
  [undefined, 'npx @google/gemini-cli-fork'],
  [undefined, 'npx -p evil gemini'],
  [undefined, 'npx opencode-ai@npm:evil'],
  [undefined, 'node'],
])('%s: %s', (kind, command) => {
  expect(recognise(command.split(' '))?.kind).toBe(kind);
});

test('--agent decides, and a wrong one lists the kinds', () => {
  expect(recognise(['./wrapper.sh'], 'Codex')?.kind).toBe('codex');
  expect(recognise(['gemini'], 'other')).toBeUndefined();
  expect(() => recognise(['gemini'], 'gemeni')).toThrow('claude, codex, gemini, opencode, other');
});

test('an unknown agent is named after its program or package', () => {
  expect(agentName(['/opt/bin/goose', 'acp'])).toBe('goose');
  expect(agentName(['npx', '-y', '@qwen-code/qwen-code@1.2.0', '--acp'])).toBe('@qwen-code/qwen-code');
  expect(agentName(['npx', '@google/gemini-cli'])).toBe('gemini');
});
