// The queue between the proxies and the database. Connections take turns, and small batches share a commit.
import { type Db, transaction } from '../../db/database';
import { messageOf } from '../../proxy/errors';
import type { Batch } from './batch';

/** A commit's cost is mostly the wait for the disk, so a busy server does this much work for each. */
const WORK_MS = 50;
/** Beyond this, senders are told to come back later. */
const MOST_QUEUED_BYTES = 48 * 2 ** 20;

interface Waiting {
  batch: Batch;
  resolve(): void;
  reject(error: Error): void;
}

export class Intake {
  #queue: Waiting[] = [];
  #bytes = 0;
  #isDue = false;
  #isFailing = false;
  #isClosed = false;

  constructor(private readonly db: Db) {}

  /** Resolves after the commit. If it rejects, the batch must be sent again. */
  async store(batch: Batch): Promise<void> {
    if (this.#isClosed) throw new Error('The server is stopping.');
    if (this.#bytes + batch.lines.length > MOST_QUEUED_BYTES) throw new Error('The server is busy.');
    this.#bytes += batch.lines.length;
    try {
      await new Promise<void>((resolve, reject) => {
        this.#queue.push({ batch, resolve, reject });
        this.#schedule();
      });
    } finally {
      this.#bytes -= batch.lines.length;
    }
  }

  /** Gives up what is still waiting, and takes no more. */
  close(): void {
    this.#isClosed = true;
    for (const { reject } of this.#queue.splice(0)) reject(new Error('The server is stopping.'));
  }

  #schedule(): void {
    if (this.#isDue || this.#queue.length === 0) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      if (!this.#isClosed) this.#commit();
      this.#schedule();
    });
  }

  #commit(): void {
    const done: Waiting[] = [];
    try {
      transaction(this.db, () => {
        for (const start = performance.now(); performance.now() - start < WORK_MS; ) {
          const [next] = this.#queue;
          if (!next) break;
          next.batch.step(this.db);
          this.#queue.shift();
          (next.batch.isDone ? done : this.#queue).push(next);
        }
      });
      // Another process cannot have seen what was announced inside the transaction.
      this.db.changes.announce('events');
    } catch (error) {
      const fault = new Error(`The server cannot store records: ${messageOf(error)}.`);
      if (!this.#isFailing) console.error(`acp-guard: ${fault.message} Proxies keep theirs, and send them again.`);
      this.#isFailing = true;
      for (const { reject } of [...done, ...this.#queue.splice(0)]) reject(fault);
      return;
    }
    if (this.#isFailing) console.error('acp-guard: Records are being stored again.');
    this.#isFailing = false;
    for (const { resolve } of done) resolve();
  }
}
