// What an import did, and how to say it. Pure, so the browser may import it.

const SKIPS = {
  other: ['log line that is not ACP traffic', 'log lines that are not ACP traffic'],
  continuation: ['line of a stack trace or other text', 'lines of stack traces or other text'],
  broken: ['line that is cut off or not JSON', 'lines that are cut off or not JSON'],
  malformed: ['frame that breaks the protocol', 'frames that break the protocol'],
  oversized: ['line longer than 64 MiB', 'lines longer than 64 MiB'],
  unmatched: ['response whose request is not in the log', 'responses whose requests are not in the log'],
  ambiguous: ["answer that fits two agents' questions", "answers that fit two agents' questions"],
  invalid: ['line that is no valid record or event', 'lines that are no valid records or events'],
  refused: ["record of someone else's session", "records of someone else's sessions"],
  guarded: ['frame that acp-guard recorded as it happened', 'frames that acp-guard recorded as they happened'],
} as const;
export type Skip = keyof typeof SKIPS;

export interface ImportSummary {
  /** Sessions that gained something, and the id of the last. */
  sessions: number;
  session?: string;
  /** How many of the `unit` were new, and that were stored before. */
  added: number;
  known: number;
  unit: 'frame' | 'record' | 'event';
  /** Actions that ran and that today's policy would stop; and those for which that depends on the disk. */
  observed: number;
  unknown: number;
  /** `first` is a line number, after the file's name if it is in an archive. */
  skipped: Partial<Record<Skip, { count: number; first: string }>>;
}

const counted = (count: number, one: string, many: string = `${one}s`): string =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

/** A headline, then details. */
export function describeImport(summary: ImportSummary): string[] {
  const { sessions, added, known, unit, observed, unknown, skipped } = summary;
  const lines = [
    sessions > 0 ? `Imported ${counted(added, unit)} in ${counted(sessions, 'session')}.` : 'Nothing new.',
  ];
  if (known > 0) lines.push(`${counted(known, `${unit} was`, `${unit}s were`)} already stored.`);
  if (observed > 0) lines.push(`Today's policy would have stopped ${counted(observed, 'action')}.`);
  if (unknown > 0) lines.push(`For ${counted(unknown, 'action')} the verdict depends on the disk, and is unknown.`);
  for (const [skip, { count, first }] of Object.entries(skipped)) {
    const [one, many] = SKIPS[skip as Skip];
    lines.push(`Skipped ${counted(count, one, many)} (${count === 1 ? '' : 'first '}at ${first}).`);
  }
  return lines;
}
