import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Guarded } from '../../e2e/support/ide';
import { Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';

async function receiver() {
  const state = { url: '', status: 200, taken: [] };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (state.status === 200) state.taken.push({ path: request.url, headers: request.headers, body });
    response.writeHead(state.status, { 'content-type': 'application/json' }).end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  state.url = `http://127.0.0.1:${server.address().port}`;
  return state;
}

test('actions reach a collector once, through an outage and a restart, with blocks as warnings', async () => {
  using scratch = new Scratch();
  const collector = await receiver();
  const env = { ACP_GUARD_OTLP_URL: collector.url, OTEL_EXPORTER_OTLP_HEADERS: 'x-key=abc' };
  const logs = () => collector.taken.flatMap(({ body }) => body.resourceLogs[0].scopeLogs[0].logRecords);
  const actions = () => logs().filter(({ eventName }) => eventName === 'acp_guard.action');
  await using first = await Served.start(scratch, { env });
  await using guarded = await Guarded.start(scratch);
  await guarded.turn('a private prompt', () => guarded.run('echo hi'));
  await expect.poll(actions).toHaveLength(1);

  collector.status = 500;
  await guarded.write('local.properties', 'sdk.dir=private');
  await expect.poll(() => first.api.proxies.exports.query()).toHaveProperty('otlp.fault');
  await first.stop('SIGKILL');
  collector.status = 200;
  await using _second = await Served.start(scratch, { env });
  await expect.poll(actions).toMatchObject([
    { severityNumber: 9, body: { stringValue: 'echo hi' } },
    {
      severityNumber: 13,
      severityText: 'WARN',
      attributes: expect.arrayContaining([{ key: 'acp_guard.decision', value: { stringValue: 'deny' } }]),
    },
  ]);
  expect(collector.taken[0]).toMatchObject({ path: '/v1/logs', headers: { 'x-key': 'abc' } });
  expect(JSON.stringify(logs())).not.toContain('private');
});

test('the webhook announces an incident once, with the agent’s text kept as text', async () => {
  using scratch = new Scratch();
  const slack = await receiver();
  slack.status = 503;
  await using server = await Served.start(scratch, { env: { ACP_GUARD_WEBHOOK_URL: `${slack.url}/services/hidden` } });
  await using guarded = await Guarded.start(scratch);
  for (const content of ['a', 'b']) await guarded.write('.idea/<!channel> *bold*.xml', content);
  await expect
    .poll(() => server.api.proxies.exports.query())
    .toEqual({ webhook: { host: new URL(slack.url).host, fault: 'HTTP 503' } });
  slack.status = 200;
  await expect.poll(() => slack.taken).toHaveLength(1);
  const { text, blocks } = slack.taken[0].body;
  expect(text).toMatch(/^acp-guard: New incident \d+ \([\w.-]+\) http:\S+$/);
  expect(blocks).toHaveLength(3);
  expect(blocks[1].text).toMatchObject({
    type: 'plain_text',
    text: expect.stringContaining('&lt;!channel&gt; *bold*'),
  });
  expect(server.output.stderr).not.toContain('hidden');
});

test('an address that is none stops the start', async () => {
  using scratch = new Scratch();
  await expect(Served.start(scratch, { env: { ACP_GUARD_OTLP_URL: 'collector:4318' } })).rejects.toThrow(
    'ACP_GUARD_OTLP_URL must be',
  );
});
