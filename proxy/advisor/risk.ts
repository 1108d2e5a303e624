// How a risk relates to a threshold. The dashboard's preview shares this with the proxy, so the two cannot disagree.

export const THRESHOLD_STEP = 10;
export const THRESHOLDS: number[] = Array.from({ length: 100 / THRESHOLD_STEP + 1 }, (_, i) => i * THRESHOLD_STEP);

/** A risk runs from 0 to 1, a threshold from 0 to 100. Dividing is exact where multiplying is not: 0.7 * 100 > 70. */
export function isAbove(risk: number, threshold: number): boolean {
  return risk > threshold / 100;
}

/** A percentage that never reads as a threshold which the risk is above: 0.701 is "70.1%". */
export function formatRisk(risk: number): string {
  const whole = Math.round(risk * 100);
  if (whole % THRESHOLD_STEP !== 0 || !isAbove(risk, whole)) return `${whole}%`;
  return `${Math.max(risk * 100, whole + 0.1).toFixed(1)}%`;
}
