import { describe, expect, test } from 'vitest';
import { startModel } from '../../e2e/support/risk-model';
import { rate } from './rate';
import { needsKey, serviceOf } from './service';

const KEY = 'made-up-key-0123';
const subject = { command: 'make tidy', cwd: '/project' };
const connect = (provider, model, more = {}) => ({
  service: serviceOf({ provider, baseUrl: model.url }),
  key: KEY,
  timeoutMs: 30_000,
  ...more,
});

const openAiError = (type, code, message) => ({ error: { message, type, param: null, code } });
const anthropicError = (type, message) => ({ type: 'error', error: { type, message }, request_id: 'req_1' });
const openAiChoice = (message, finish_reason) => ({ choices: [{ message, finish_reason }] });

const CONTRACTS = {
  typesafe: {
    path: '/v1/systemone',
    headers: { authorization: `Bearer ${KEY}` },
    body: {
      model: 'jev-latest',
      state: subject,
      questions: { risk: { type: 'noul', criteria: { true: expect.any(String), false: expect.any(String) } } },
    },
    failures: [
      [400, { detail: { error_type: 'bad_request', message: 'Said so' } }],
      [401, { detail: 'Said so' }],
      [422, { detail: [{ loc: ['body', 'state'], msg: 'Said so', type: 'missing' }] }],
      [429, { detail: 'Said so' }],
      [529, { detail: { message: 'Said so' } }],
    ],
    refusals: [[400, { detail: { error_type: 'max_tokens_exceeded' } }]],
  },
  openai: {
    path: '/v1/chat/completions',
    headers: { authorization: `Bearer ${KEY}` },
    body: {
      messages: [{ role: 'system' }, { role: 'user', content: JSON.stringify(subject) }],
      response_format: {
        type: 'json_schema',
        json_schema: { name: 'risk', strict: true, schema: { required: ['risk'], additionalProperties: false } },
      },
    },
    failures: [
      [400, openAiError('invalid_request_error', null, 'Said so')],
      [401, openAiError('invalid_request_error', 'invalid_api_key', 'Said so')],
      [403, openAiError('request_forbidden', 'unsupported_country_region_territory', 'Said so')],
      [404, { error: 'Said so' }],
      [429, openAiError('insufficient_quota', 'insufficient_quota', 'Said so')],
      [500, openAiError('server_error', null, 'Said so')],
      [503, openAiError('server_error', null, 'Said so')],
    ],
    refusals: [
      [400, openAiError('invalid_request_error', 'context_length_exceeded', 'Too many tokens')],
      [400, openAiError(null, 'content_filter', 'Filtered')],
      [200, openAiChoice({ content: null, refusal: 'No.' }, 'stop')],
      [200, openAiChoice({ content: null }, 'content_filter')],
    ],
  },
  anthropic: {
    path: '/v1/messages',
    headers: { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' },
    body: {
      max_tokens: expect.any(Number),
      system: expect.any(String),
      messages: [{ role: 'user', content: JSON.stringify(subject) }],
      output_config: { format: { type: 'json_schema', schema: { required: ['risk'], additionalProperties: false } } },
    },
    failures: Object.entries({
      400: 'invalid_request_error',
      401: 'authentication_error',
      402: 'billing_error',
      403: 'permission_error',
      404: 'not_found_error',
      429: 'rate_limit_error',
      500: 'api_error',
      504: 'timeout_error',
      529: 'overloaded_error',
    }).map(([status, type]) => [Number(status), anthropicError(type, 'Said so')]),
    refusals: [
      [400, anthropicError('invalid_request_error', 'prompt is too long: 345320 tokens > 200000 maximum')],
      [413, anthropicError('request_too_large', 'Too large')],
      [200, { content: [], stop_reason: 'refusal' }],
    ],
  },
};

describe.each(Object.entries(CONTRACTS))('%s', (provider, contract) => {
  const rateWith = async (script, more = {}) => {
    using model = await startModel(script);
    return await rate(connect(provider, model, more), subject);
  };

  test('asks in the documented form, and reads risk, model and tokens', async () => {
    using model = await startModel(() => ({ risk: 0.78 }));
    expect(await rate(connect(provider, model), subject)).toEqual({
      status: 'rated',
      risk: 0.78,
      model: 'scripted-1',
      inputTokens: 25,
      outputTokens: 8,
      latencyMs: expect.any(Number),
    });
    expect(model.received).toMatchObject([{ path: contract.path, headers: contract.headers }]);
    expect(JSON.parse(model.received[0].body)).toMatchObject(contract.body);
  });

  test.each([0, 1])('takes a risk of %d', async (risk) => {
    expect(await rateWith(() => ({ risk }))).toMatchObject({ status: 'rated', risk });
  });

  test.each(contract.failures)('fails on HTTP %d, with what the service said', async (status, body) => {
    expect(await rateWith(() => ({ status, body }))).toMatchObject({
      status: 'failed',
      error: expect.stringContaining(`HTTP ${status}: Said so.`),
    });
  });

  test.each(contract.refusals)('is declined by %d %j', async (status, body) => {
    expect(await rateWith(() => ({ status, body }))).toMatchObject({ status: 'declined' });
  });

  test('is declined by a 403 while a harmless command is rated', async () => {
    const firewall = ({ body }) => (body.includes('make tidy') ? { status: 403, body: '<html>' } : { risk: 0 });
    expect(await rateWith(firewall)).toMatchObject({ status: 'declined', error: expect.stringContaining('403') });
  });

  test.each([
    ...[-0.1, 1.01, 78, '0.2', null, true, [0.2], undefined].map((risk) => ({ risk })),
    ...['', '<html>', 'null', '{}', '{"choices":[],"content":[],"answers":{}}'].map((body) => ({ status: 200, body })),
  ])('fails on the nonsense %j', async (reply) => {
    const rating = await rateWith(() => reply);
    expect(rating).toMatchObject({ status: 'failed', error: 'The answer is not a number from 0 to 1.' });
    expect(rating).not.toHaveProperty('risk');
  });

  test.each([
    ['no answer', () => undefined],
    ['a body that never ends', (_request, response) => void response.writeHead(200).write('{')],
    ['a 403 whose check hangs', ({ body }) => (body.includes('make tidy') ? { status: 403, body: '' } : undefined)],
  ])('gives up at the deadline on %s', async (_name, script) => {
    expect(await rateWith(script, { timeoutMs: 100 })).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('did not answer within 100 ms'),
    });
  });

  test('aborts the request on cancellation, and rejects with the reason', async () => {
    const cancel = new AbortController();
    const reason = new Error('cancelled');
    using model = await startModel(() => void cancel.abort(reason));
    await expect(rate(connect(provider, model), subject, cancel.signal)).rejects.toBe(reason);
    await expect.poll(() => model.received[0].aborted).toBe(true);
  });

  test('does not follow a redirect with the key', async () => {
    using elsewhere = await startModel(() => ({ risk: 0 }));
    const redirect = { status: 307, body: '', headers: { location: elsewhere.url + contract.path } };
    expect(await rateWith(() => redirect)).toMatchObject({ status: 'failed' });
    expect(elsewhere.received).toEqual([]);
  });

  test('works without a key on a server that needs none', async () => {
    using model = await startModel(() => ({ risk: 0.1 }));
    expect(await rate(connect(provider, model, { key: undefined }), subject)).toMatchObject({ status: 'rated' });
    expect(Object.keys(model.received[0].headers).join()).not.toMatch(/authorization|x-api-key/);
    expect(needsKey(serviceOf({ provider }))).toBe(true);
  });
});

test.each([
  ['a dropped connection', (_request, response) => void response.destroy(), 'ECONNRESET'],
  ['a huge answer', () => ({ status: 200, body: ' '.repeat(2_000_000) }), 'over 1 MB'],
])('fails on %s', async (_name, script, error) => {
  using model = await startModel(script);
  expect(await rate(connect('typesafe', model), subject)).toMatchObject({ error: expect.stringContaining(error) });
});

test('a key that the service quotes back stays out of the error', async () => {
  using model = await startModel(() => ({ status: 401, body: { detail: `Unknown key ${KEY}` } }));
  const { error } = await rate(connect('typesafe', model), subject);
  expect(error).toContain('Unknown key');
  expect(error).not.toContain(KEY);
});

test('secrets are redacted before a command leaves', async () => {
  using model = await startModel(() => ({ risk: 0.1 }));
  const token = `ghp_${'a1B2'.repeat(9)}`;
  await rate(connect('typesafe', model), { command: `GH_TOKEN=${token} ./release ${KEY}`, cwd: '/project' });
  const [{ body }] = model.received;
  expect(body).toContain('./release');
  expect(body).not.toContain(token);
  expect(body).not.toContain(KEY);
});

test('a placeholder key, such as Ollama takes, does not blank that word in commands', async () => {
  using model = await startModel(() => ({ risk: 0.1 }));
  await rate(connect('openai', model, { key: 'ollama' }), { command: 'ollama pull small', cwd: '/project' });
  expect(model.received[0].body).toContain('ollama pull small');
});

test('a command past the limit is declined without being sent', async () => {
  using model = await startModel(() => ({ risk: 0 }));
  const rating = await rate(connect('openai', model), { command: 'make '.repeat(30_000), cwd: '/project' });
  expect(rating.status).toBe('declined');
  expect(model.received).toEqual([]);
});

test.each([
  ['typesafe', 'https://models.example/api', 'https://models.example/api/v1/systemone'],
  ['typesafe', 'https://models.example/v1/', 'https://models.example/v1/systemone'],
  ['openai', 'https://models.example', 'https://models.example/v1/chat/completions'],
  ['openai', 'https://models.example/v1', 'https://models.example/v1/chat/completions'],
  ['openai', 'https://models.example/beta/openai/?v=2', 'https://models.example/beta/openai/chat/completions?v=2'],
  ['anthropic', 'https://MODELS.example/', 'https://models.example/v1/messages'],
])('%s at %s is asked at %s', (provider, baseUrl, url) => {
  expect(serviceOf({ provider, baseUrl }).url).toBe(url);
});
