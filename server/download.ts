// A query's events as a file: JSON Lines of whole events, or CSV of their main fields.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import type { Db } from '../db/database';
import { subjectOf } from '../db/event';
import { matchingPositions } from '../db/queries/events';
import { type LoadedEvent, loadEvents } from '../db/queries/load';
import { planQuery } from '../db/search/plan';
import { UserError } from '../proxy/errors';
import type { App } from './context';

/** Whole events can be large, and a chunk stays in memory until the reader takes it. */
const EVENTS_AT_ONCE = 50;

const FIELDS = [
  'type',
  'kind',
  'decision',
  'outcome',
  'rule',
  'layer',
  'gate',
  'answer',
  'advisor',
  'person',
  'project',
  'agent',
  'session',
  'id',
] as const;

/** A spreadsheet runs a cell that starts like a formula, even inside quotes, but not after an apostrophe. */
function cell(value: string | number | null | undefined): string {
  const text = String(value ?? '').replace(/^(?=[\t\r\n]|\s*[=+\-@＝＋－＠])/, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvLine(event: LoadedEvent): string {
  const { time, action, text, summary, verdict, opinion } = event;
  const subject = action ? subjectOf(action) : (text ?? summary);
  const cells = [
    new Date(time).toISOString(),
    subject,
    ...FIELDS.map((field) => event[field]),
    opinion?.risk,
    verdict?.target,
    verdict?.reason,
  ];
  return `${cells.map(cell).join()}\r\n`;
}

/** JSON lets these through, but they steer a terminal, turn text around or end a line. */
const UNSAFE = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const jsonLine = (event: LoadedEvent): string => `${JSON.stringify(event).replace(UNSAFE, escaped)}\n`;

const FORMATS = {
  jsonl: { type: 'application/x-ndjson', head: '', line: jsonLine },
  // The byte order mark tells Excel that this is UTF-8.
  csv: { type: 'text/csv; charset=utf-8', head: `\ufefftime,text,${FIELDS},risk,target,reason\r\n`, line: csvLine },
};

async function* chunks(
  db: Db,
  batches: Iterable<number[]>,
  { head, line }: (typeof FORMATS)['csv'],
): AsyncGenerator<string> {
  yield head;
  for (const positions of batches) {
    while (positions.length > 0) yield loadEvents(db, positions.splice(0, EVENTS_AT_ONCE)).map(line).join('');
    // A reader that keeps up would otherwise have the server to itself.
    await setImmediate();
  }
}

export async function downloadEvents(request: IncomingMessage, response: ServerResponse, { db }: App): Promise<void> {
  const parameters = new URL(request.url ?? '', 'http://server').searchParams;
  const format = parameters.get('format') ?? 'jsonl';
  if (format !== 'jsonl' && format !== 'csv') throw new UserError('The format is jsonl or csv.');
  const batches = matchingPositions(db, planQuery(db, parameters.get('query') ?? ''), 'desc');
  response.writeHead(200, {
    'content-type': FORMATS[format].type,
    'content-disposition': `attachment; filename="acp-guard-events.${format}"`,
  });
  await pipeline(chunks(db, batches, FORMATS[format]), response);
}
