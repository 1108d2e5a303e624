import { once } from 'node:events';
import { Command } from 'commander';
import { openDatabase } from '../../db/database';
import { matchingPositions, newestPositions } from '../../db/queries/events';
import { loadEvents, loadRows } from '../../db/queries/load';
import { parseQuery, QueryError } from '../../db/search/parse';
import { planQuery } from '../../db/search/plan';
import { enrolment } from '../../proxy/audit/destination';
import { messageOf, UserError } from '../../proxy/errors';
import { dataFolder } from '../../proxy/home';
import { jsonLine } from '../../server/download';
import { storeJournals } from '../../server/ingest/journals';
import { eventLine } from '../event-lines';
import { wholeNumber } from '../options';
import { columnsOf, printable } from '../output';

const SCREENFUL = 50;

const HELP = `
The query is the dashboard's search language: words or their beginnings, "a phrase", key:value, and a minus to leave out.
Keys: decision, outcome, rule, layer, type, kind, advisor, project, agent, person, session, command, path, since…

Examples:
  acp-guard events decision:deny since:7d
  acp-guard events --json 'path:local.properties -outcome:allowed'`;

/** Points at the fault. */
function check(query: string): void {
  try {
    parseQuery(query);
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const width = (start: number, end: number): number => columnsOf(printable(query.slice(start, end)));
    const pointer = ' '.repeat(width(0, error.start)) + '^'.repeat(width(error.start, error.end));
    throw new UserError(`${printable(error.message)}\n  ${printable(query)}\n  ${pointer}`, 2);
  }
}

export const command = new Command('events')
  .summary('search and print stored events')
  .description('Prints stored events, oldest first.')
  .argument('[query...]', 'which events; without it, all')
  .option('--json', 'print each whole event as a line of JSON')
  .option('--limit <number>', `only the newest (default: ${SCREENFUL} on a terminal, else all)`, wholeNumber(0))
  // A query may start with a minus.
  .allowUnknownOption()
  .addHelpText('after', HELP)
  .action(async (words: string[], options: { json?: boolean; limit?: number }) => {
    const mistyped = !process.argv.includes('--') && words.find((word) => /^--\S+$/.test(word));
    if (mistyped) throw new UserError(`There is no option ${mistyped}. To search for it, put -- before the query.`, 2);
    const query = words.join(' ');
    check(query);
    const folder = dataFolder();
    const team = enrolment(folder);
    if (team) console.error(`This machine reports to ${team.url}. These are only the events stored here.`);
    using db = openDatabase(folder);
    await storeJournals(db, folder).catch((error) =>
      console.error(`acp-guard: some events may be missing. ${messageOf(error)}`),
    );

    const limit = options.limit ?? (process.stdout.isTTY && !options.json ? SCREENFUL : undefined);
    const plan = planQuery(db, query);
    let printed = 0;
    for (const positions of limit === undefined
      ? matchingPositions(db, plan, 'asc')
      : newestPositions(db, plan, limit)) {
      const lines = options.json ? loadEvents(db, positions).map(jsonLine) : loadRows(db, positions).map(eventLine);
      printed += lines.length;
      if (!process.stdout.write(lines.join(''))) await once(process.stdout, 'drain');
    }
    if (options.json || options.limit === 0) return;
    if (printed === 0) console.error(query ? 'No event matches.' : 'There are no events yet.');
    if (printed === limit && options.limit === undefined)
      console.error(`These are the newest ${limit}. For more, use --limit.`);
  });
