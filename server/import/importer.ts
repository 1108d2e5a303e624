// Reads IDE logs, their archives, journals and exports, a line at a time.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Db } from '../../db/database';
import type { Sender } from '../../db/queries/store';
import { codeOf, messageOf, UserError } from '../../proxy/errors';
import { LineSplitter } from '../../proxy/lines';
import type { Policy } from '../../proxy/policy/schema';
import { Batch } from './batch';
import { parseLogLine } from './log-line';
import { takeOwnLine } from './own-files';
import { type Bytes, type Source, sourcesIn, withLineFeeds } from './sources';
import type { ImportSummary } from './summary';
import { Traffic } from './traffic';

/** A transaction holds what this much input gave, or this many records. */
const BATCH_BYTES = 4 * 2 ** 20;
const BATCH_RECORDS = 2000;

export const TURN_ON_LOGGING =
  'In the IDE, open Help | Find Action | Registry, turn on llm.agent.extended.logging and restart. ' +
  'Use the agent, then import acp/acp-transport.log from the log folder.';
const NO_FRAMES = `it holds no ACP frames. ${TURN_ON_LOGGING}`;
const NOT_A_LOG =
  'it is not an IDE log, a "Get ACP Logs" archive, or a journal or JSON Lines export of acp-guard, in UTF-8.';

/** The file could be read, and holds no frame or record. */
export class NothingToImport extends UserError {}

export class Importer {
  private traffic: Traffic | undefined;

  constructor(
    private readonly db: Db,
    private readonly policy: Policy,
    private readonly sender: Sender = {},
  ) {}

  /** Resolves once all is stored. `onProgress` gets the share that has been read, from 0 to 1. */
  async read(name: string, bytes: Bytes, size: number, onProgress?: (share: number) => void): Promise<ImportSummary> {
    const batch = new Batch(this.db, this.sender);
    let isArchive = false;
    try {
      for await (const source of sourcesIn(bytes, size)) {
        isArchive = source.name !== undefined;
        await this.readSource(source, batch, onProgress);
      }
    } catch (error) {
      this.traffic = undefined;
      if (!(error instanceof UserError) && !codeOf(error)) throw error;
      throw new UserError(`Cannot import ${name}: ${messageOf(error)}`);
    }
    const { summary } = batch;
    const { added, known, skipped } = summary;
    if (added + known > 0 || skipped.guarded || skipped.refused) return summary;
    const isLog = isArchive || batch.hasLog;
    throw new NothingToImport(
      `Nothing to import from ${name}: ${size === 0 ? 'it is empty.' : isLog ? NO_FRAMES : NOT_A_LOG}`,
    );
  }

  private async readSource(source: Source, batch: Batch, onProgress?: (share: number) => void): Promise<void> {
    this.traffic ??= new Traffic(this.policy, batch);
    const { traffic } = this;
    traffic.beginFile(batch);
    batch.file = source.name;
    batch.line = 0;
    let isLog = false;
    const lines = new LineSplitter({
      line: (bytes, start, end) => {
        batch.line++;
        const text = bytes.toString('utf8', start, end).trim();
        const line = parseLogLine(text);
        if (line) isLog = batch.hasLog = true;
        if (line?.frame) traffic.take(line.frame.from, line.frame.json, line.clock);
        else if (line) batch.skip('other');
        else if (!isLog && text.startsWith('{')) takeOwnLine(text, batch);
        else if (text) batch.skip('continuation');
      },
      oversized: () => {
        batch.line++;
        batch.skip('oversized');
      },
    });

    let read = 0;
    let committed = 0;
    try {
      for await (const chunk of withLineFeeds(source.bytes)) {
        lines.push(chunk);
        read += chunk.length;
        if (read - committed < BATCH_BYTES && batch.records.length < BATCH_RECORDS) continue;
        committed = read;
        await this.db.free;
        traffic.flush(false);
        batch.commit();
        onProgress?.(source.progress(read));
        // A server has other callers.
        await nextTurn();
      }
      lines.end();
    } finally {
      // What was read before an interruption is kept, and the next import goes on from there.
      if (!batch.hasFailed) {
        traffic.flush(true);
        batch.commit();
      }
    }
  }
}
