import { DAY, formatClock, formatDay, HOUR, MINUTE, SECOND } from '../_ui/format';

const INTERVALS = [
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];

const clockOf = (time: number, step: number): string => formatClock(time).slice(0, step < MINUTE ? undefined : -3);

/** A time, as exactly as buckets of `step` need. */
export const momentOf = (time: number, step: number): string =>
  step >= DAY ? formatDay(time) : `${formatDay(time)}, ${clockOf(time, step)}`;

/** At most about `most` round local times from `from` to `to`. The first names its day, as does each midnight. */
export function ticksOf(from: number, to: number, most: number): { time: number; label: string }[] {
  const least = (to - from) / Math.max(most, 1);
  const interval = INTERVALS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const unit = Math.min(interval, DAY);
  const zone = new Date(from).getTimezoneOffset() * MINUTE;
  const first = Math.ceil((from - zone) / unit) * unit + zone;
  return Array.from({ length: Math.max(0, Math.ceil((to - first) / interval)) }, (_, index) => {
    const time = first + index * interval;
    // By its noon, a day keeps its name across a change to summer time.
    if ((time - zone) % DAY === 0) return { time, label: formatDay(time + DAY / 2) };
    return { time, label: (index === 0 ? momentOf : clockOf)(time, interval) };
  });
}
