// An agent that answers at once. A prompt of "stream N" makes it send N chunks first, and one of
// "ask {method, params}" a request to the IDE.
const { once } = require('node:events');
const { createInterface } = require('node:readline');

const sessionId = `bench-${process.pid}-${Date.now()}`;
const WORDS = 'The build fails because `MainActivity.kt` imports a class that moved, so I will update it.\n'.split(
  /(?<= )/,
);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const finish = (id) => send({ id, result: { stopReason: 'end_turn' } });

async function stream(id, count) {
  for (let n = 0; n < count; n++) {
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: WORDS[n % WORDS.length] } };
    if (!send({ method: 'session/update', params: { sessionId, update } })) await once(process.stdout, 'drain');
  }
  finish(id);
}

createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const text = params?.prompt?.[0].text ?? '';
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
  else if (method === 'session/new') send({ id, result: { sessionId } });
  else if (text.startsWith('stream ')) stream(id, Number(text.slice(7)));
  else if (text.startsWith('ask ')) {
    const request = JSON.parse(text.slice(4));
    send({ id, method: request.method, params: { sessionId, ...request.params } });
  } else finish(id);
});
