// One line of a JetBrains log: `date time,ms [uptime] LEVEL - logger - message`.
import type { Side } from '../../proxy/acp/message';

export interface LogLine {
  /** The wall clock's reading as if it were UTC: the same number wherever and whenever the log is read. */
  clock: number;
  /** Missing if the line is not ACP traffic. */
  frame?: { from: Side; json: string };
}

const STAMP = /^\s*(\d{4}-\d\d-\d\d[ T]\d\d:\d\d):(\d\d)[,.](\d{3})\s/;
const TRAFFIC = /\[\s*\d+\]\s+\w+\s+-\s+\S*acp\S*\s+-\s+(?:\[[^\]]*\]\s+)?(IN|OUT):\s*/iy;

// Nearly every line shares its minute with the one before it.
let minute = { text: '', clock: 0 };

/** Undefined for a line that continues another, as in a stack trace. */
export function parseLogLine(line: string): LogLine | undefined {
  const stamp = STAMP.exec(line);
  if (!stamp) return undefined;
  const [whole, text = '', seconds, milliseconds] = stamp;
  if (text !== minute.text) minute = { text, clock: Date.parse(`${text.replace(' ', 'T')}Z`) };
  const clock = minute.clock + Number(seconds) * 1000 + Number(milliseconds);
  if (!(clock >= 0)) return undefined;

  TRAFFIC.lastIndex = line.indexOf('[', whole.length);
  const traffic = TRAFFIC.exec(line);
  if (!traffic) return { clock };
  const from = traffic[1]?.toUpperCase() === 'OUT' ? 'client' : 'agent';
  return { clock, frame: { from, json: line.slice(TRAFFIC.lastIndex) } };
}

/** The log has no time zone, so it is read in this machine's. */
export function timeOf(clock: number): number {
  const guess = clock + new Date(clock).getTimezoneOffset() * 60_000;
  return Math.max(0, clock + new Date(guess).getTimezoneOffset() * 60_000);
}

/** Undefined for text that is cut off, or is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
