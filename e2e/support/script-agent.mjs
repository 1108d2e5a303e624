// An agent that runs each prompt as a shell script, tells nobody, and answers with what the script printed.
import { execFile } from 'node:child_process';
import { createInterface } from 'node:readline';

const answer = (id, result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') answer(id, { protocolVersion: 1 });
  if (method === 'session/new') answer(id, { sessionId: 'script' });
  if (method !== 'session/prompt' && method !== '_run') continue;
  execFile('bash', ['-c', params.prompt[0].text], (error, stdout, stderr) =>
    answer(id, { stopReason: 'end_turn', _meta: { code: error?.code ?? 0, stdout, stderr } }),
  );
}
