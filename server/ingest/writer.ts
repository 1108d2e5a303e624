// Large rounds are stored on another thread, so that queries do not wait for them and a commit can hold more.
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Db } from '../../db/database';
import type { Refusal, Slice } from './round';

/** The thread's memory is given back after this long without work. */
const IDLE_MS = 10_000;

/** Well above what the largest round needs. With a limit, V8 lets far less garbage pile up. */
const HEAP = { maxOldGenerationSizeMb: 384 };

export class Writer {
  #thread: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(private readonly db: Db) {}

  /** One round at a time. A thread that fails has ended, and the next round starts another. */
  async store(slices: Slice[]): Promise<Refusal[][]> {
    clearTimeout(this.#idle);
    this.db.checkInPlace();
    this.#thread ??= new Worker(join(import.meta.dirname, 'writer.js'), {
      workerData: dirname(this.db.$client.name),
      resourceLimits: HEAP,
    });
    // A view would be sent with all the memory behind it.
    const copies = slices.map((slice) => ({ ...slice, bytes: new Uint8Array(slice.bytes) }));
    this.#thread.ref();
    this.#thread.postMessage(
      copies,
      copies.map(({ bytes }) => bytes.buffer),
    );
    try {
      const [refusals] = await once(this.#thread, 'message');
      this.#thread.unref();
      this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
      return refusals;
    } catch (error) {
      this.#thread = undefined;
      throw error;
    }
  }

  /** Call it between rounds. */
  async close(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    await thread?.terminate();
  }
}
