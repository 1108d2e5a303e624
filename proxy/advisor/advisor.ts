// The second opinion: a model rates a command that the rules have passed.
import type { Opinion } from '../audit/schema';
import { keepWithin } from '../bounded';
import { messageOf } from '../errors';
import { stableId } from '../identity';
import type { Verdict } from '../policy/action';
import { withBackOff } from './back-off';
import { findKey } from './key';
import { objectionTo, opinionOf } from './opinion';
import type { Subject } from './providers';
import { type Rating, rate } from './rate';
import { type Service, serviceOf } from './service';
import type { AdvisorSettings } from './settings';

const MAX_CACHED = 10_000;

interface Question extends Subject {
  session: string;
  signal?: AbortSignal;
}

interface Advice {
  opinion: Opinion;
  /** Missing if the advisor has no objection. */
  verdict?: Verdict;
  /** For the chat. Each session hears of each outage once. */
  notice?: string;
}

export interface Advisor {
  /** Call it only while the settings name a provider. It rejects with the signal's reason when that aborts. */
  consult(question: Question): Promise<Advice>;
}

interface AdvisorOptions {
  /** The data folder. */
  folder: string;
  settings: () => AdvisorSettings;
  env?: NodeJS.ProcessEnv;
}

export function createAdvisor({ folder, settings, env }: AdvisorOptions): Advisor {
  // Ratings rather than verdicts, so that a repeat meets the threshold of the moment.
  const cache = new Map<string, Rating>();
  const warnedSessions = new Set<string>();

  async function ask(service: Service, { signal, ...subject }: Question): Promise<Rating> {
    try {
      const connection = { service, key: findKey(folder, service, env)?.value, timeoutMs: settings().timeoutMs };
      return await withBackOff(folder, connection, () => rate(connection, subject, signal));
    } catch (error) {
      signal?.throwIfAborted();
      return { status: 'failed', error: `${messageOf(error)}.` };
    }
  }

  function remember(id: string, rating: Rating): void {
    // A repeat costs no tokens and no time.
    cache.set(id, { ...rating, inputTokens: undefined, outputTokens: undefined, latencyMs: undefined });
    keepWithin(MAX_CACHED, cache);
  }

  return {
    async consult(question) {
      const { command, cwd, session, signal } = question;
      signal?.throwIfAborted();
      const { provider, baseUrl, model } = settings();
      if (!provider) throw new Error('The advisor was consulted while it is off.');
      const service = serviceOf({ provider, baseUrl, model });

      const id = stableId(session, service, cwd, command);
      const cached = cache.get(id);
      const rating = cached ?? (await ask(service, question));
      if (!cached && rating.status !== 'failed') {
        remember(id, rating);
        if (rating.latencyMs !== undefined) warnedSessions.clear();
      }

      const current = settings();
      const opinion = { ...opinionOf(rating, provider, current.threshold), ...(cached && { cached: true }) };
      const advice: Advice = { opinion, verdict: objectionTo(command, opinion, current) };
      if (rating.status === 'failed' && !warnedSessions.has(session)) {
        warnedSessions.add(session);
        const consequence = advice.verdict
          ? 'commands that need its opinion are refused'
          : 'only the rules check commands';
        advice.notice = `The risk advisor is not working, so ${consequence}. ${rating.error}`;
      }
      return advice;
    },
  };
}
