// What reviewers' labels say about each threshold.
import type { Distribution } from '../../db/queries/advisor';
import type { Label } from '../../db/schema/advisor';
import { isAbove, THRESHOLDS } from '../../proxy/advisor/risk';

/** Of each label. With fewer, one command would decide the suggestion. */
export const FEWEST_LABELS = 5;
/** A miss may lose data, while a false alarm loses a minute. */
export const MISS_WEIGHT = 3;

interface Step {
  threshold: number;
  /** Destructive commands that would run. */
  misses: number;
  /** Harmless commands that would be stopped. */
  falseAlarms: number;
}

export interface Calibration {
  steps: Step[];
  counts: Record<Label, number>;
  /** Missing while there are too few labels. */
  suggested?: Step;
}

export function calibrate(labelled: { risk: number; label: Label }[], current: number): Calibration {
  const destructive = labelled.filter(({ label }) => label === 'destructive');
  const harmless = labelled.filter(({ label }) => label === 'harmless');
  const steps = THRESHOLDS.map((threshold) => ({
    threshold,
    misses: destructive.filter(({ risk }) => !isAbove(risk, threshold)).length,
    falseAlarms: harmless.filter(({ risk }) => isAbove(risk, threshold)).length,
  }));
  const counts = { destructive: destructive.length, harmless: harmless.length };
  if (Math.min(counts.destructive, counts.harmless) < FEWEST_LABELS) return { steps, counts };

  const cost = ({ misses, falseAlarms }: Step): number => misses * MISS_WEIGHT + falseAlarms;
  const distance = ({ threshold }: Step): number => Math.abs(threshold - current);
  const [suggested] = steps.toSorted((a, b) => cost(a) - cost(b) || distance(a) - distance(b));
  return { steps, counts, suggested };
}

export function countAbove({ bins }: Distribution, threshold: number): number {
  return bins.reduce((sum, { from, count }) => (from >= threshold ? sum + count : sum), 0);
}
