// Events as lines for a terminal.
import type { EventRow } from '../db/queries/load';
import { padded, paint, printable } from './output';

const COLOURS = { allowed: 'green', pending: 'yellow', prevented: 'red', observed: 'magenta' } as const;

export function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.replace('T', ' ').slice(0, -5) ?? String(time);
}

export function eventLine({ time, type, kind, outcome, rule, summary, project }: EventRow): string {
  const cells = [
    paint('dim', localTime(time)),
    padded(printable(project?.split(/[\\/]/).findLast(Boolean) ?? '-'), 14),
    outcome ? paint(COLOURS[outcome], outcome.padEnd(9)) : ''.padEnd(9),
    (kind ?? type).padEnd(13),
    printable(summary),
    rule && rule !== 'default' ? paint('dim', `[${printable(rule)}]`) : '',
  ];
  return `${cells.join('  ').trimEnd()}\n`;
}
