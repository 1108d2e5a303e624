import { createReadStream, statSync } from 'node:fs';
import { openDatabase } from '../../db/database';
import { UserError } from '../../proxy/errors';
import { dataFolder } from '../../proxy/home';
import { loadPolicy } from '../../proxy/policy/file';
import { Importer, NothingToImport, TURN_ON_LOGGING } from '../../server/import/importer';
import { oldestFirst } from '../../server/import/sources';
import { describeImport, type ImportSummary } from '../../server/import/summary';
import { paint, printable } from '../output';
import { confirm } from './confirm';
import { findLogs } from './find-logs';

export interface ImportOptions {
  yes?: boolean;
  json?: boolean;
}

const INTERRUPTED = 130;
const CHUNK_BYTES = 2 ** 18;
/** Where progress cannot be redrawn, only a large file gets any: a line for each tenth. */
const LARGE_BYTES = 20 * 2 ** 20;

async function offerLogs({ yes, json }: ImportOptions): Promise<string[]> {
  const logs = findLogs();
  if (logs.length === 0) {
    throw new UserError(`Found no IDE logs here. Name the files, or make a log: ${TURN_ON_LOGGING}`);
  }
  const say = json ? console.error : console.log;
  say('Found these IDE logs:');
  for (const { file, size } of logs) say(`  ${printable(file)}  ${paint('dim', `${(size / 2 ** 20).toFixed(1)} MiB`)}`);
  if (yes || (await confirm('Import them?'))) return logs.map(({ file }) => file);
  say('Nothing was imported. Name the files that you want, or pass --yes for all.');
  return [];
}

async function importFile(importer: Importer, file: string, signal: AbortSignal): Promise<ImportSummary> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`Cannot import ${file}: there is no such file.`);
  if (stats.isDirectory()) throw new UserError(`Cannot import ${file}: it is a folder. Name the files in it.`);
  const { stderr } = process;
  let tenths = 0;
  const showProgress = (share: number): void => {
    const text = `${printable(file)}: ${Math.floor(Math.min(share, 1) * 100)}%`;
    if (stderr.isTTY) stderr.write(`\r${text.slice(1 - stderr.columns)}`);
    else if (stats.size > LARGE_BYTES && Math.floor(share * 10) > tenths) stderr.write(`${text}\n`);
    tenths = Math.floor(share * 10);
  };
  try {
    return await importer.read(
      file,
      createReadStream(file, { signal, highWaterMark: CHUNK_BYTES }),
      stats.size,
      showProgress,
    );
  } finally {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  }
}

/** Gives the exit code. A bad file does not hold up the others. */
export async function importFiles(named: string[], options: ImportOptions): Promise<number> {
  const files = named.length > 0 ? named : await offerLogs(options);
  if (files.length === 0) return 0;
  const policy = loadPolicy(dataFolder());
  using db = openDatabase(dataFolder());
  const importer = new Importer(db, policy);
  const interrupt = new AbortController();
  process.once('SIGINT', () => interrupt.abort());

  let exitCode = 0;
  const summaries: ImportSummary[] = [];
  for (const file of files.toSorted(oldestFirst)) {
    try {
      const summary = await importFile(importer, file, interrupt.signal);
      summaries.push(summary);
      const [headline, ...details] = describeImport(summary).map(printable);
      if (options.json) console.log(JSON.stringify({ file, ...summary }));
      else console.log([`${paint('bold', printable(file))}: ${headline}`, ...details].join('\n  '));
    } catch (error) {
      if (interrupt.signal.aborted) throw new UserError('Interrupted. Import the file again to go on.', INTERRUPTED);
      if (!(error instanceof UserError)) throw error;
      // Most of the logs that are found have no frames.
      if (named.length === 0 && error instanceof NothingToImport) continue;
      console.error(`acp-guard: ${printable(error.message)}`);
      exitCode = 1;
    }
  }
  if (summaries.length === 0 && exitCode === 0)
    throw new UserError(`These logs hold no ACP frames. ${TURN_ON_LOGGING}`);
  if (!options.json && summaries.some(({ added }) => added > 0)) console.log('To see the sessions: acp-guard open');
  return exitCode;
}
