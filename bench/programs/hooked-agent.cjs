// An agent that calls its hook as Claude does, as often as a prompt says, and answers with the time that each call took.
const { once } = require('node:events');
const { request } = require('node:http');
const { createInterface } = require('node:readline');
const { text } = require('node:stream/consumers');

let hook;

async function call(id) {
  const start = performance.now();
  const input = {
    session_id: 'bench',
    tool_name: 'Bash',
    tool_use_id: `call-${id}`,
    tool_input: { command: './gradlew test' },
  };
  const sent = request(hook.url, { method: 'POST', headers: hook.headers }).end(JSON.stringify(input));
  const answer = await text((await once(sent, 'response'))[0]);
  if (answer !== '{}') throw new Error(`The hook answered ${answer}`);
  return performance.now() - start;
}

const handlers = {
  initialize: () => ({ protocolVersion: 1 }),
  'session/new': ({ _meta }) => {
    hook = _meta.claudeCode.options.settings.hooks.PreToolUse.at(-1).hooks[0];
    return { sessionId: 'bench' };
  },
  'session/prompt': async ({ _meta }) => {
    const times = [];
    while (times.length < _meta.calls) times.push(await call(times.length));
    return { stopReason: 'end_turn', _meta: { times } };
  },
};

createInterface(process.stdin)
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: await handlers[method](params) }));
  })
  .on('close', () => process.exit());
