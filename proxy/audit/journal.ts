// The journal: a proxy's records, one JSON line each, in files that only it appends to.
import { closeSync, fstatSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A journal is cut into segments, so that what the server has can be removed while the proxy still runs. */
const SEGMENT_BYTES = 2 ** 20;

export const journalFolder = (dataFolder: string): string => join(dataFolder, 'journals');

/** `JOURNAL.NUMBER.PID.jsonl`. The last segment loses its process id when the journal is closed. */
export const SEGMENT_NAME = /^([\w-]+)\.(\d{8})(?:\.(\d+))?\.jsonl$/;

/** Ids start with their process's time, so the oldest records are sent first. */
export const startOf = (journalId: string): number => Number.parseInt(journalId, 36);

export class Journal {
  #segments = 0;
  #open: { descriptor: number; stem: string } | undefined;

  constructor(
    private readonly folder: string,
    readonly id: string,
  ) {}

  get segments(): number {
    return this.#segments;
  }

  /**
   * When this returns the lines outlive the process, however it ends. If it throws, the segment may end in a torn
   * line, so nothing more is added to it; lines that are then written again are known as repeats by their numbers.
   */
  append(lines: string): void {
    const { descriptor } = this.#open ?? this.#begin();
    try {
      writeFileSync(descriptor, lines);
    } catch (error) {
      this.#leave();
      throw error;
    }
    const { size, nlink } = fstatSync(descriptor);
    if (nlink === 0 || size >= SEGMENT_BYTES) this.#leave();
    // Someone deleted the file, perhaps to make room.
    if (nlink === 0) this.append(lines);
  }

  /** Marks the journal as complete, so that whoever sends it may remove it. */
  close(): void {
    const stem = this.#stem();
    this.#leave();
    if (this.#segments === 0) return;
    try {
      renameSync(`${stem}.${process.pid}.jsonl`, `${stem}.jsonl`);
    } catch {
      // Then the end of this process marks it.
    }
  }

  #stem(): string {
    return join(this.folder, `${this.id}.${String(this.#segments).padStart(8, '0')}`);
  }

  #begin(): { descriptor: number; stem: string } {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    this.#segments++;
    const stem = this.#stem();
    this.#open = { descriptor: openSync(`${stem}.${process.pid}.jsonl`, 'ax', 0o600), stem };
    return this.#open;
  }

  #leave(): void {
    if (!this.#open) return;
    const { descriptor, stem } = this.#open;
    this.#open = undefined;
    const isEmpty = fstatSync(descriptor).size === 0;
    closeSync(descriptor);
    if (isEmpty) rmSync(`${stem}.${process.pid}.jsonl`, { force: true });
  }
}
