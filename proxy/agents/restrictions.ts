// The allow-lists on the wire: what they leave out is not offered, and is refused if it is asked for all the same.
import { type Fields, failure, fieldsOf, listOf, type Message, textOf, textsOf } from '../acp/message';
import type { Session } from '../acp/session';
import type { Running } from '../extension';
import type { Action, Setting } from '../policy/action';
import { judgeAllowLists } from '../policy/allow-lists';
import type { Handling, Interceptor, Passage } from '../relay/interceptor';
import { OPENING_METHODS } from './agent';
import { type Choice, narrowChoices, offersChoices, settingOf } from './choices';

type Use = Extract<Action, { kind: 'setting' }>;

/** What a session runs with, as far as the agent has said. */
interface InUse {
  model?: string;
  mode?: string;
  providers?: string[];
  /** All that the agent has, allowed or not. */
  modes?: string[];
  /** What each configuration option sets, by its id. */
  options: Map<unknown, Choice['setting']>;
  switching: Set<Setting>;
  /** The guard's own requests, which a prompt must wait for. */
  settling?: Promise<unknown>;
}

function usesOf(setting: Setting, value: unknown): Use[] {
  if (typeof value !== 'string') return [];
  if (setting === 'provider') return [{ kind: 'setting', setting, value: URL.parse(value)?.hostname || value }];
  if (setting !== 'model') return [{ kind: 'setting', setting, value }];
  // `model[effort]` is one model, and `provider/model` names a provider too.
  return [
    { kind: 'setting', setting, value: value.replace(/\[[^[]*\]$/, '') },
    ...usesOf('provider', /^([\w.-]+)\//.exec(value)?.[1]),
  ];
}

export function restrict(running: Running): void {
  running.relay.use(new Restrictions(running));
}

class Restrictions implements Interceptor {
  private readonly sessions = new WeakMap<Session, InUse>();
  /** What was left out or replaced while a session opened. IDEs show nothing then, so it is told with the next turn. */
  private readonly untold: Use[] = [];

  constructor(private readonly running: Running) {
    running.conversation.listen({
      turnStarted: (session) => {
        for (const use of this.untold.splice(0)) this.refusalOf([use], session);
      },
    });
  }

  fromClient = (message: Message): Handling | Promise<Handling> => {
    if (message.method === undefined) return undefined;
    const params = fieldsOf(message.params);
    if (message.method === 'session/prompt') {
      const { settling } = this.inUse(params.sessionId);
      const check = (): Handling => this.refuse(this.usesInForce(params.sessionId), params);
      return settling ? settling.then(check) : check();
    }
    const refusal = this.refuse(this.usesRequested(message.method, params), params);
    if (refusal || !OPENING_METHODS.has(message.method)) return refusal;
    const servers = listOf(params.mcpServers);
    const kept = servers.filter((server) => this.keeps(usesOf('mcpServer', textOf(fieldsOf(server).name) ?? '')));
    return kept.length < servers.length
      ? { forward: { ...message, params: { ...params, mcpServers: kept } } }
      : undefined;
  };

  fromAgent = (message: Message, { request }: Passage): Handling => {
    if (request) return message.result === undefined ? undefined : this.onResult(request, message);
    if (message.method === 'session/request_permission') return this.narrowModeSwitch(message);
    if (message.method !== 'session/update') return undefined;
    const params = fieldsOf(message.params);
    const update = fieldsOf(params.update);
    if (update.sessionUpdate === 'current_mode_update')
      this.inUse(params.sessionId).mode = textOf(update.currentModeId);
    const narrowed = offersChoices(update) && this.narrow(update, params.sessionId);
    return narrowed ? { forward: { ...message, params: { ...params, update: narrowed } } } : undefined;
  };

  private usesRequested(method: string, params: Readonly<Fields>): Use[] {
    const ofOption = (option: unknown, known?: InUse): Use[] => {
      const { configId, value } = fieldsOf(option);
      const setting = known?.options.get(configId) ?? settingOf(configId);
      return setting ? usesOf(setting, value) : [];
    };
    switch (method) {
      case 'authenticate':
      case 'auth/login':
        return [
          ...usesOf('signIn', params.methodId),
          ...usesOf('provider', fieldsOf(fieldsOf(params._meta).gateway).baseUrl),
        ];
      case 'providers/set':
        return usesOf('provider', params.baseUrl);
      case 'session/set_model':
        return usesOf('model', params.modelId);
      case 'session/set_mode':
        return usesOf('mode', params.modeId);
      case 'session/set_config_option':
        return ofOption(params, this.inUse(params.sessionId));
      default:
        return listOf(params.configOptions).flatMap((option) => ofOption(option));
    }
  }

  /** The policy may have changed since the session opened, and an agent may switch modes by itself. */
  private usesInForce(sessionId: unknown): Use[] {
    const { model, mode, providers = [] } = this.inUse(sessionId);
    return [
      ...usesOf('agent', this.running.conversation.info.agent),
      ...usesOf('model', model),
      ...usesOf('mode', mode),
      ...providers.flatMap((provider) => usesOf('provider', provider)),
    ];
  }

  private onResult({ method, params: sent }: Message, response: Message): Handling {
    const params = fieldsOf(sent);
    const result = fieldsOf(response.result);
    const sessionId = result.sessionId ?? params.sessionId;
    if (method === 'session/set_mode') this.inUse(sessionId).mode = textOf(params.modeId);
    if (method === 'session/set_model') this.inUse(sessionId).model = textOf(params.modelId);
    if (OPENING_METHODS.has(method)) this.askForProviders([this.inUse(sessionId)]);
    if (method === 'providers/set' || method === 'providers/disable') {
      this.askForProviders(this.running.conversation.sessions.map((session) => this.inUse(session.info.acpId)));
    }
    // `session/options` only shows what a session could have.
    const narrowed =
      method === 'initialize'
        ? this.narrowSignIn(result)
        : offersChoices(result) && this.narrow(result, method === 'session/options' ? undefined : sessionId);
    return narrowed ? { forward: { ...response, result: narrowed } } : undefined;
  }

  /** On leaving plan mode, Claude offers the next mode as an answer: `exit-plan-bypass` is `bypassPermissions`. */
  private narrowModeSwitch(message: Message): Handling {
    if (!this.running.policy().allowed.modes) return undefined;
    const params = fieldsOf(message.params);
    const { modes = [] } = this.inUse(params.sessionId);
    const offered = listOf(params.options);
    const options = offered.filter((option) => {
      const name = /^exit-plan-(.+)/.exec(String(fieldsOf(option).optionId))?.[1]?.replaceAll('-', '');
      return this.permits(usesOf('mode', name && modes.find((mode) => mode.toLowerCase().startsWith(name))));
    });
    return options.length < offered.length ? { forward: { ...message, params: { ...params, options } } } : undefined;
  }

  private narrowSignIn(result: Readonly<Fields>): Fields | undefined {
    const methods = listOf(result.authMethods).map(fieldsOf);
    const authMethods = methods.filter((method) => this.permits(usesOf('signIn', method.methodId ?? method.id)));
    return authMethods.length < methods.length ? { ...result, authMethods } : undefined;
  }

  /** Undefined if nothing had to change. A session that has what is not allowed is switched to the first that is. */
  private narrow(state: Readonly<Fields>, sessionId: unknown): Fields | undefined {
    const inUse = sessionId === undefined ? undefined : this.inUse(sessionId);
    let changed = false;
    const narrowed = narrowChoices(state, (choice) => {
      const { setting, current } = choice;
      const offered = choice.offered.filter((value) => this.permits(usesOf(setting, value)));
      const fallback = this.permits(usesOf(setting, current)) ? undefined : offered[0];
      changed ||= offered.length < choice.offered.length || fallback !== undefined;
      if (inUse) {
        inUse[setting] = current;
        if (setting === 'mode') inUse.modes = choice.offered;
        if (choice.params.configId !== undefined) inUse.options.set(choice.params.configId, setting);
        if (fallback !== undefined) this.switchTo(fallback, choice, sessionId, inUse);
      }
      return { offered, current: fallback ?? current };
    });
    return changed ? narrowed : undefined;
  }

  private switchTo(
    value: string,
    { setting, current, method, params, key }: Choice,
    sessionId: unknown,
    inUse: InUse,
  ): void {
    const { relay, conversation } = this.running;
    // An agent may show one choice in two shapes, or again before it has made the switch.
    if (inUse.switching.has(setting)) return;
    inUse.switching.add(setting);
    this.keeps(usesOf(setting, current));
    const switching = relay.agent.request(method, { sessionId, ...params, [key]: value }).then((response) => {
      inUse.switching.delete(setting);
      if (response?.result === undefined) return;
      inUse[setting] = value;
      conversation.update(conversation.sessionOf(sessionId), { [setting]: value });
    });
    this.awaitIn(inUse, switching);
  }

  /** An agent can have a provider from its own settings, which no request ever names. */
  private askForProviders(sessions: InUse[]): void {
    if (!this.running.policy().allowed.providers) return;
    const asked = this.running.relay.agent.request('providers/list', {});
    const urlOf = (provider: unknown): unknown => fieldsOf(fieldsOf(provider).current).baseUrl;
    for (const inUse of sessions) {
      this.awaitIn(
        inUse,
        asked.then((response) => {
          inUse.providers = textsOf(listOf(fieldsOf(response?.result).providers).map(urlOf));
        }),
      );
    }
  }

  private awaitIn(inUse: InUse, work: Promise<void>): void {
    const settling = Promise.all([inUse.settling, work]).then(() => {
      if (inUse.settling === settling) inUse.settling = undefined;
    });
    inUse.settling = settling;
  }

  private inUse(sessionId: unknown): InUse {
    const session = this.running.conversation.sessionOf(sessionId);
    const inUse = this.sessions.get(session) ?? { options: new Map(), switching: new Set() };
    this.sessions.set(session, inUse);
    return inUse;
  }

  private unlisted(uses: Use[]): Use[] {
    return uses.filter((use) => judgeAllowLists(use, this.running.policy()));
  }

  /** The judge has the last word, since the preset or an exception may let it pass. */
  private permits(uses: Use[]): boolean {
    const { guard, conversation } = this.running;
    return this.unlisted(uses).every((use) => guard.judge(conversation.current, use).verdict.decision === 'allow');
  }

  /** As `permits`, and the user will be told. */
  private keeps(uses: Use[]): boolean {
    this.untold.push(...this.unlisted(uses));
    return this.permits(uses);
  }

  private refuse(uses: Use[], { sessionId }: Readonly<Fields>): Handling {
    if (this.unlisted(uses).length === 0) return undefined;
    const reason = this.refusalOf(uses, this.running.conversation.sessionOf(sessionId));
    return reason === undefined ? undefined : { reply: failure('refused', reason) };
  }

  private refusalOf(uses: Use[], session: Session): string | undefined {
    for (const action of this.unlisted(uses)) {
      // Nobody is asked: the lists are not the user's to waive.
      const ruling = this.running.guard.decide({ session, gate: 'setting', action, signal: AbortSignal.abort() });
      if (ruling instanceof Promise) return judgeAllowLists(action, this.running.policy())?.reason;
      if (!ruling.allowed) return ruling.reason;
    }
    return undefined;
  }
}
