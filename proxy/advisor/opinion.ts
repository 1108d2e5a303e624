// What a rating means under the settings: the opinion for the record, and the objection if there is one.

import type { Opinion } from '../audit/schema';
import { redactCommand } from '../audit/secret-files';
import type { Verdict } from '../policy/action';
import type { Rating } from './rate';
import { formatRisk, isAbove } from './risk';
import type { ProviderName } from './service';
import type { AdvisorSettings } from './settings';

const MAX_SHOWN_LENGTH = 500;

export function opinionOf(rating: Rating, provider: ProviderName, threshold: number): Opinion {
  const { model, inputTokens, outputTokens, latencyMs } = rating;
  const facts = { threshold, provider, model, inputTokens, outputTokens, latencyMs };
  if (rating.status !== 'rated') return { outcome: rating.status, error: rating.error, ...facts };
  return { outcome: isAbove(rating.risk, threshold) ? 'above' : 'below', risk: rating.risk, ...facts };
}

export function objectionTo(command: string, opinion: Opinion, settings: AdvisorSettings): Verdict | undefined {
  const verdict = (decision: Verdict['decision'], rule: string, reason: string): Verdict => {
    const shown = redactCommand(command);
    const cut = shown.length > MAX_SHOWN_LENGTH ? `${shown.slice(0, MAX_SHOWN_LENGTH)}…` : shown;
    return { decision, rule, reason: `${reason} Command: ${cut}`, target: command };
  };
  if (opinion.outcome === 'above' && opinion.risk !== undefined) {
    return verdict(
      settings.aboveThreshold,
      'advisor.risk',
      `The risk advisor puts the chance that this command destroys data irreversibly at ${formatRisk(opinion.risk)}, above the threshold of ${opinion.threshold}%. Narrow the target, or ask the user to run it by hand.`,
    );
  }
  if (opinion.outcome === 'declined') {
    return verdict(
      'ask',
      'advisor.declined',
      `The risk advisor has no opinion on this command, so the user must decide. ${opinion.error}`,
    );
  }
  if (opinion.outcome === 'failed' && settings.onFailure === 'deny') {
    return verdict(
      'deny',
      'advisor.failed',
      `The risk advisor is not working, and policy refuses commands that it has not rated. ${opinion.error} Try again later, or ask the user to run it by hand.`,
    );
  }
  return undefined;
}
