// Reads journals in batches for whoever stores them, and removes what has been stored.
import { closeSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { codeOf } from '../errors';
import { isFinished, listSegments, type Segment, sizeOf } from './segments';
import { MAX_FRAME_BYTES } from './wire';

const BATCH_BYTES = 128 * 1024;
const NEWLINE = 0x0a;

export interface Receiver {
  /** Resolves once the lines are stored for good. */
  store(lines: Buffer): Promise<void>;
  /** All of this journal is stored, and its proxy died. */
  abandoned(journal: string): void;
}

/** The inode tells a segment from the shorter one that replaces it when the journals are over their cap. */
interface Place {
  inode: number;
  offset: number;
}

export class Outbox {
  #places = new Map<string, Place>();

  constructor(
    private readonly folder: string,
    private readonly isWanted: (segment: Segment) => boolean,
  ) {}

  get backlogBytes(): number {
    const unsent = (segment: Segment): number => sizeOf(segment) - (this.#places.get(segment.key)?.offset ?? 0);
    return this.#segments().reduce((sum, segment) => sum + Math.max(0, unsent(segment)), 0);
  }

  /** Hands over all that is there now. If the receiver fails, the next call takes up at the same place. */
  async drain(receiver: Receiver): Promise<void> {
    const segments = this.#segments();
    let parts: Buffer[] = [];
    let bytes = 0;
    let onceStored: (() => void)[] = [];
    const deliver = async (): Promise<void> => {
      if (bytes > 0) await receiver.store(Buffer.concat(parts));
      for (const step of onceStored) step();
      [parts, bytes, onceStored] = [[], 0, []];
    };

    for (const segment of segments) {
      const descriptor = openIfPresent(segment.file);
      if (descriptor === undefined) continue;
      try {
        const { ino: inode, size } = fstatSync(descriptor);
        const place = this.#places.get(segment.key);
        for (const { lines, offset } of linesIn(descriptor, place?.inode === inode ? place.offset : 0, size)) {
          if (bytes + lines.length > BATCH_BYTES) await deliver();
          parts.push(lines);
          bytes += lines.length;
          onceStored.push(() => this.#places.set(segment.key, { inode, offset }));
        }
      } finally {
        closeSync(descriptor);
      }
      if (isFinished(segment)) onceStored.push(() => this.#remove(segment, receiver));
    }
    await deliver();
  }

  #segments(): Segment[] {
    const all = listSegments(this.folder);
    const keys = new Set(all.map(({ key }) => key));
    for (const key of this.#places.keys()) if (!keys.has(key)) this.#places.delete(key);
    return all.filter(this.isWanted);
  }

  #remove({ file, journal, state, isLast }: Segment, receiver: Receiver): void {
    if (state === 'abandoned' && isLast) receiver.abandoned(journal);
    rmSync(file, { force: true });
  }
}

/** Another process may have sent and removed it meanwhile. */
function openIfPresent(file: string): number | undefined {
  try {
    return openSync(file, 'r');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Runs of whole lines, each with the offset after it. A torn last line is left out. */
function* linesIn(descriptor: number, from: number, size: number): Generator<{ lines: Buffer; offset: number }> {
  const read = (offset: number, most: number): Buffer => {
    const buffer = Buffer.allocUnsafe(Math.min(most, size - offset));
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
  };
  for (let offset = from; offset < size; ) {
    let chunk = read(offset, BATCH_BYTES);
    let end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end === 0) {
      chunk = read(offset, MAX_FRAME_BYTES);
      // No record is as long as a frame. Damage that is goes in pieces, which the server refuses.
      end = chunk.indexOf(NEWLINE) + 1 || (chunk.length === MAX_FRAME_BYTES ? chunk.length : 0);
    }
    if (end === 0) return;
    offset += end;
    yield { lines: chunk.subarray(0, end), offset };
  }
}
