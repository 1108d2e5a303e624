// One question to the model, under one deadline.
import { conceal, redact } from '../audit/redact';
import { redactCommand } from '../audit/secret-files';
import { codeOf, messageOf } from '../errors';
import { type Posted, postJson } from './post';
import { explanationIn, PROVIDERS, type Subject } from './providers';
import { needsKey, type Service } from './service';

/** About the 32,000 tokens that System One takes. Cutting a command short could hide its harmful part. */
const MAX_COMMAND_LENGTH = 128_000;
const MAX_QUOTED_LENGTH = 200;

/** How System One, OpenAI, Anthropic, LM Studio and llama.cpp say that a request is too long. */
const TOO_LONG = /max_tokens_exceeded|string_above_max_length|prompt is too long|context[ _](length|size|window)/i;
const FILTERED = /content_filter|content_policy_violation|invalid_prompt/;

/** What tests the connection. No firewall objects to it. */
export const HARMLESS: Subject = { command: 'git status', cwd: '/project' };

export interface Connection {
  service: Service;
  key: string | undefined;
  timeoutMs: number;
}

type Result =
  | { status: 'rated'; risk: number }
  | { status: 'declined'; error: string }
  | { status: 'failed'; error: string; retryAfterMs?: number };

export type Rating = Result & { model?: string; inputTokens?: number; outputTokens?: number; latencyMs?: number };

/** Rejects only when `signal` aborts, with its reason. */
export async function rate(connection: Connection, subject: Subject, signal?: AbortSignal): Promise<Rating> {
  const { service, key, timeoutMs } = connection;
  signal?.throwIfAborted();
  // A service may quote the key back, and a command may hold it in a shape that redaction does not know.
  if (key) conceal(key, 'key');
  if (!key && needsKey(service)) {
    return { status: 'failed', error: 'There is no key. Set ACP_GUARD_ADVISOR_KEY, or store one on the Advisor page.' };
  }
  if (subject.command.length > MAX_COMMAND_LENGTH) return { status: 'declined', error: 'It is too long to rate.' };

  const start = performance.now();
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const deadline = setTimeout(abort, timeoutMs);
  signal?.addEventListener('abort', abort);
  const rating = await ask(connection, subject, stop.signal).catch((error): Rating => {
    const { host } = new URL(service.url);
    if (stop.signal.aborted) return { status: 'failed', error: `${host} did not answer within ${timeoutMs} ms.` };
    return { status: 'failed', error: `The request to ${host} failed: ${codeOf(error) ?? messageOf(error)}.` };
  });
  clearTimeout(deadline);
  signal?.removeEventListener('abort', abort);
  signal?.throwIfAborted();
  return { ...rating, latencyMs: Math.round(performance.now() - start) };
}

async function ask({ service, key }: Connection, subject: Subject, signal: AbortSignal): Promise<Rating> {
  const provider = PROVIDERS[service.provider];
  const quote = (text: string): string => redact(text).replace(/\s+/g, ' ').slice(0, MAX_QUOTED_LENGTH);
  const post = (about: Subject): Promise<Posted> =>
    postJson(service.url, provider.headers(key), provider.body(service.model, about), signal);

  const posted = await post({ command: redactCommand(subject.command), cwd: redact(subject.cwd) });
  if (posted.status === 200) {
    const { risk, refused, model, ...tokens } = provider.read(posted.text) ?? { risk: undefined };
    const usage = { ...tokens, model: model && quote(model) };
    if (refused) return { status: 'declined', error: 'The model refused to rate it.', ...usage };
    if (typeof risk === 'number' && risk >= 0 && risk <= 1) return { status: 'rated', risk, ...usage };
    return { status: 'failed', error: 'The answer is not a number from 0 to 1.', ...usage };
  }

  if (posted.status === 413 || (posted.status === 400 && TOO_LONG.test(posted.text))) {
    return { status: 'declined', error: 'It is too long for the model.' };
  }
  // A firewall's 403 for a suspicious command looks like the 403 for a bad account. A harmless command tells them apart.
  const filtered =
    posted.status === 403 ? (await post(HARMLESS)).status === 200 : posted.status === 400 && FILTERED.test(posted.text);
  if (filtered) return { status: 'declined', error: `The service refused to rate it (HTTP ${posted.status}).` };

  const explanation = quote(explanationIn(posted.text) ?? '').replace(/\.$/, '');
  const hint = posted.status === 401 && !key ? ' No key was sent.' : '';
  return {
    status: 'failed',
    error: `${new URL(service.url).host} answered HTTP ${posted.status}${explanation && `: ${explanation}`}.${hint}`,
    retryAfterMs: Number(posted.retryAfter) * 1000 || undefined,
  };
}
