// The queue between the proxies and the database. Batches take turns, and share a commit: a round.
import type { Db } from '../../db/database';
import { type Sender, storeNotice } from '../../db/queries/store';
import { redact } from '../../proxy/audit/redact';
import { messageOf } from '../../proxy/errors';
import { lineEnd, type Refusal, type Slice, storeRound } from './round';
import { Writer } from './writer';

/** A batch's share of a round before the next has its turn. A round no larger is stored on this thread. */
const TURN_LINES = 500;
/** Events of one period share pages, so large commits write far less for each. Other writes wait for one round. */
const ROUND_LINES = 5000;
const ROUND_BYTES = 3 * 2 ** 20;
/** A batch this small comes from an agent at work, and goes ahead of the backlogs. */
const LIVE_BYTES = 8 * 1024;
/** Beyond this, senders are told to come back later. */
const MOST_QUEUED_BYTES = 48 * 2 ** 20;
const MOST_LISTED = 100;
const STOPPING = 'The server is stopping.';

export interface Receipt {
  /** The first few, and how many there are. */
  refused: Refusal[];
  refusals: number;
}

interface Batch extends Sender, Receipt {
  /** What is in no round yet, and the number of its first line. */
  rest: Buffer;
  line: number;
  resolve(receipt: Receipt): void;
  reject(error: Error): void;
}

function takeTurn(batch: Batch): Slice {
  const { rest, line: firstLine, person } = batch;
  let end = 0;
  for (; end < rest.length && batch.line - firstLine < TURN_LINES; batch.line++) {
    end = lineEnd(rest, end);
  }
  batch.rest = rest.subarray(end);
  return { bytes: rest.subarray(0, end), firstLine, person };
}

/** Leaves a warning among the events, since the sender will now delete what was refused. */
export function noteRefusals(db: Db, { refused, refusals }: Receipt, senderName: string): void {
  const text = `${refusals} of the records from ${senderName} could not be stored. The first: ${refused[0]?.reason}`;
  storeNotice(db, 'acp-guard', { code: 'records-refused', level: 'warning', text: redact(text) });
}

export class Intake {
  readonly #writer: Writer;
  #queue: Batch[] = [];
  #bytes = 0;
  #isDue = false;
  #isFailing = false;
  #isClosed = false;

  constructor(private readonly db: Db) {
    this.#writer = new Writer(db);
  }

  /** Resolves after the commit. If it rejects, the lines must be sent again. */
  async store(lines: Buffer, { person }: Sender): Promise<Receipt> {
    if (this.#isClosed) throw new Error(STOPPING);
    if (this.#bytes + lines.length > MOST_QUEUED_BYTES) throw new Error('The server is busy.');
    this.#bytes += lines.length;
    try {
      const { refused, refusals } = await new Promise<Receipt>((resolve, reject) => {
        const ahead = lines.length > LIVE_BYTES ? -1 : this.#queue.findIndex(({ rest }) => rest.length > LIVE_BYTES);
        const batch = { person, rest: lines, line: 1, refused: [], refusals: 0, resolve, reject };
        this.#queue.splice(ahead < 0 ? this.#queue.length : ahead, 0, batch);
        this.#schedule();
      });
      return { refused, refusals };
    } finally {
      this.#bytes -= lines.length;
    }
  }

  /** Ends the round under way, gives up what is still waiting, and takes no more. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.db.free;
    for (const { reject } of this.#queue.splice(0)) reject(new Error(STOPPING));
    await this.#writer.close();
  }

  #schedule(): void {
    if (this.#isDue || this.#queue.length === 0) return;
    this.#isDue = true;
    // Whoever waits for `db.free` writes before this.
    setImmediate(async () => {
      if (this.#isClosed) return;
      this.db.free = this.#commit();
      await this.db.free;
      this.#isDue = false;
      this.#schedule();
    });
  }

  async #commit(): Promise<void> {
    const batches: Batch[] = [];
    const slices: Slice[] = [];
    let lines = 0;
    for (let bytes = 0; lines < ROUND_LINES && bytes < ROUND_BYTES; ) {
      const batch = this.#queue.shift();
      if (!batch) break;
      const slice = takeTurn(batch);
      batches.push(batch);
      slices.push(slice);
      lines += batch.line - slice.firstLine;
      bytes += slice.bytes.length;
      if (batch.rest.length > 0) this.#queue.push(batch);
    }
    try {
      const refusals = lines > TURN_LINES ? await this.#writer.store(slices) : storeRound(this.db, slices);
      for (const [index, batch] of batches.entries()) {
        const refused = refusals[index] ?? [];
        batch.refusals += refused.length;
        batch.refused.push(...refused.slice(0, MOST_LISTED - batch.refused.length));
      }
      this.db.changes.announce('events');
    } catch (error) {
      const fault = new Error(`The server cannot store records: ${messageOf(error)}.`);
      if (!this.#isFailing) console.error(`acp-guard: ${fault.message} Proxies keep theirs, and send them again.`);
      this.#isFailing = true;
      for (const { reject } of [...batches, ...this.#queue.splice(0)]) reject(fault);
      return;
    }
    if (this.#isFailing) console.error('acp-guard: Records are being stored again.');
    this.#isFailing = false;
    for (const batch of batches) if (batch.rest.length === 0) batch.resolve(batch);
  }
}
