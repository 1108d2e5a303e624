const LOCALE = 'en-US';
const whole = new Intl.NumberFormat(LOCALE);
const compact = new Intl.NumberFormat(LOCALE, { notation: 'compact', maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat(LOCALE, { timeStyle: 'medium', hourCycle: 'h23' });
const day = new Intl.DateTimeFormat(LOCALE, { month: 'short', day: 'numeric' });
const date = new Intl.DateTimeFormat(LOCALE, { dateStyle: 'medium' });

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

export const formatNumber = (value: number): string => whole.format(value);

/** At most five characters: `9,999`, `12.3K`. */
export const formatCount = (value: number): string => (value < 10_000 ? whole : compact).format(value);

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${formatNumber(count)} ${count === 1 ? noun : nouns}`;

export const formatClock = (time: number): string => clock.format(time);
export const formatDay = (time: number): string => day.format(time);
export const formatDateTime = (time: number): string => `${date.format(time)}, ${clock.format(time)}`;

export function formatDuration(ms: number): string {
  const pair = (large: number, largeUnit: string, small: number, smallUnit: string): string =>
    `${Math.floor(ms / large)}${largeUnit} ${Math.floor((ms % large) / small)}${smallUnit}`;
  if (ms < MINUTE) return `${Math.floor(ms / SECOND)}s`;
  if (ms < HOUR) return pair(MINUTE, 'm', SECOND, 's');
  return ms < DAY ? pair(HOUR, 'h', MINUTE, 'm') : pair(DAY, 'd', HOUR, 'h');
}

export function formatAgo(time: number, now: number): string {
  const age = now - time;
  if (age < MINUTE) return 'just now';
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m ago`;
  if (age < DAY) return `${Math.floor(age / HOUR)}h ago`;
  if (age < 7 * DAY) return `${Math.floor(age / DAY)}d ago`;
  return (age < 300 * DAY ? day : date).format(time);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return plural(bytes, 'byte');
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

export const baseName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Where a session works. Its paths may be another machine's, so `node:path` is no help. */
export interface Place {
  project?: string | null;
  home?: string | null;
  ide?: string | null;
}

/** The path from `folder`, if it lies inside. */
export function pathInside(path: string, folder?: string | null): string | undefined {
  const base = folder?.replace(/[\\/]$/, '');
  const isInside = base && path.startsWith(base) && /^[\\/]./.test(path.slice(base.length));
  return isInside ? path.slice(base.length + 1) : undefined;
}

/** From the project if it is inside, else from `~`, else in full. */
export function shortPath(path: string, { project, home }: Place): string {
  const fromHome = pathInside(path, home);
  return pathInside(path, project) ?? (fromHome ? `~/${fromHome}` : path);
}
