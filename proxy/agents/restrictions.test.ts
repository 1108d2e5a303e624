import { expect, test } from 'vitest';
import { Guarded } from '../../e2e/support/ide';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';

const values = (...names) => names.map((value) => ({ value, name: value }));
const STATE = {
  modes: { currentModeId: 'ask', availableModes: [{ id: 'ask' }, { id: 'yolo' }] },
  models: { currentModelId: 'big[high]', availableModels: [{ modelId: 'big[high]' }, { modelId: 'small[high]' }] },
  configOptions: [
    {
      id: 'brain',
      category: 'model',
      currentValue: 'big',
      options: [
        { group: 'a', options: values('big') },
        { group: 'b', options: values('small') },
      ],
    },
    { id: 'effort', currentValue: 'high', options: values('high') },
  ],
};

async function open(scratch, policy, { state = STATE, params = {}, handlers = {} } = {}) {
  scratch.setPolicy(policy);
  const guarded = await Guarded.start(scratch, { session: false });
  Object.assign(guarded.agent.handlers, {
    'session/new': () => ({ sessionId: guarded.sessionId, ...state }),
    'session/set_config_option': () => ({}),
    'session/prompt': () => ({ stopReason: 'end_turn' }),
    ...handlers,
  });
  const { result } = await guarded.ide.request('session/new', { cwd: scratch.project, ...params });
  const ask = (method, more) => guarded.ide.request(method, { sessionId: guarded.sessionId, ...more });
  return Object.assign(guarded, { result, ask, prompt: () => ask('session/prompt', { prompt: [] }) });
}

test('an agent that is not listed is never started, and the attempt is recorded', async () => {
  using scratch = new Scratch();
  scratch.setPolicy({ allowed: { agents: ['claude'] } });
  const { code, stdout, stderr } = await scratch.cli(['run', '--', 'echo', '{"method":"started"}']);
  expect([code, stdout]).toEqual([126, '']);
  expect(stderr).toContain('does not allow the agent echo. It allows: claude');
  expect(journalled(scratch, 'action')).toMatchObject([{ verdict: { rule: 'allowed.agent' }, outcome: 'prevented' }]);
});

test('models and modes that are not listed are left out, replaced and refused', async () => {
  using scratch = new Scratch();
  await using guarded = await open(scratch, { allowed: { models: ['small'], modes: ['ask'] } });
  expect(guarded.result).toMatchObject({
    modes: { availableModes: [{ id: 'ask' }] },
    models: { currentModelId: 'small[high]', availableModels: [{ modelId: 'small[high]' }] },
    configOptions: [{ currentValue: 'small', options: [{ group: 'b' }] }, STATE.configOptions[1]],
  });
  expect((await guarded.prompt()).result).toBeDefined();
  expect(guarded.chat).toContain('does not allow the model big');

  const refused = [
    await guarded.ask('session/set_mode', { modeId: 'yolo' }),
    await guarded.ask('session/set_model', { modelId: 'big[low]' }),
    await guarded.ask('session/set_config_option', { configId: 'brain', value: 'big' }),
    await guarded.ask('session/new', { configOptions: [{ configId: 'mode', value: 'yolo' }] }),
  ];
  for (const { error } of refused) expect(error.message).toContain('The policy does not allow');
  expect(guarded.agent.all('session/set_config_option').map(({ params }) => params.value)).toEqual(['small']);
});

test('no prompt goes out while a mode that the agent switched to by itself is not allowed', async () => {
  using scratch = new Scratch();
  await using guarded = await open(
    scratch,
    { allowed: { modes: ['ask'] } },
    { handlers: { 'session/set_mode': () => ({}) } },
  );
  guarded.update({ sessionUpdate: 'current_mode_update', currentModeId: 'yolo' });
  await guarded.ide.next('session/update');
  expect((await guarded.prompt()).error.message).toContain('mode yolo');
  await guarded.ask('session/set_mode', { modeId: 'ask' });
  expect((await guarded.prompt()).result).toBeDefined();
});

test('a mode that is not listed is no way out of plan mode', async () => {
  using scratch = new Scratch();
  await using guarded = await open(scratch, { allowed: { modes: ['ask'] } });
  const options = ['exit-plan-yolo', 'exit-plan-ask', 'reject'].map((optionId) => ({ optionId, kind: 'allow_once' }));
  await guarded.request('session/request_permission', {
    toolCall: { toolCallId: 'plan', kind: 'switch_mode' },
    options,
  });
  expect(guarded.ide.all('session/request_permission')[0].params.options).toEqual(options.slice(1));
});

test('an MCP server that is not listed never reaches the agent, and the user is told', async () => {
  using scratch = new Scratch();
  const mcpServers = [{ name: 'idea' }, { name: 'personal' }];
  await using guarded = await open(scratch, { allowed: { mcpServers: ['idea'] } }, { params: { mcpServers } });
  expect(guarded.agent.all('session/new')[0].params.mcpServers).toEqual([{ name: 'idea' }]);
  await guarded.prompt();
  expect(guarded.chat).toContain('does not allow the MCP server personal');
});

test('sign-in methods that are not listed are left out and refused', async () => {
  using scratch = new Scratch();
  const initialize = () => ({ protocolVersion: 1, authMethods: [{ id: 'api-key' }, { id: 'gateway' }] });
  await using guarded = await open(scratch, { allowed: { signIn: ['gateway'] } }, { handlers: { initialize } });
  expect((await guarded.ask('initialize')).result.authMethods).toEqual([{ id: 'gateway' }]);
  for (const method of ['authenticate', 'auth/login'])
    expect((await guarded.ask(method, { methodId: 'api-key' })).error.message).toContain('sign-in method');
});

test("a provider is known by its host, whether the IDE sets it or the agent's own settings do", async () => {
  using scratch = new Scratch();
  let baseUrl = 'https://personal.example.org/v1';
  const handlers = {
    'providers/list': () => ({ providers: [{ current: { baseUrl } }] }),
    'providers/set': (params) => {
      baseUrl = params.baseUrl;
      return {};
    },
  };
  await using guarded = await open(scratch, { allowed: { providers: ['*.example.com'] } }, { handlers });
  expect((await guarded.prompt()).error.message).toContain('provider personal.example.org');
  expect((await guarded.ask('providers/set', { baseUrl: 'https://example.org/llm.example.com' })).error).toBeDefined();
  await guarded.ask('providers/set', { baseUrl: 'https://llm.example.com/v1' });
  expect((await guarded.prompt()).result).toBeDefined();
});

test('the observe preset changes nothing, and records what the lists would refuse', async () => {
  using scratch = new Scratch();
  await using guarded = await open(scratch, { preset: 'observe', allowed: { agents: [], models: ['small'] } });
  expect(guarded.result).toMatchObject(STATE);
  expect((await guarded.prompt()).result).toBeDefined();
  expect(journalled(scratch, 'action').map(({ verdict }) => verdict)).toContainEqual(
    expect.objectContaining({ rule: 'allowed.model', unenforced: 'deny' }),
  );
});
