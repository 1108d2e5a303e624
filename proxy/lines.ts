export const MAX_LINE_BYTES = 64 * 1024 * 1024;

const NEWLINE = 0x0a;
/** Enough of each end of an oversized line to find its id and method. */
const SAMPLE_BYTES = 1024;

export interface LineHandler {
  /** `bytes[start, end)` is a line, with its line end. */
  line(bytes: Buffer, start: number, end: number): void;
  oversized(head: string, tail: string): void;
}

/** Cuts a byte stream into lines, holding no more than one line of the permitted size. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private size = 0;
  /** Set while the rest of an oversized line is being skipped. */
  private head: string | undefined;

  constructor(
    private readonly handler: LineHandler,
    private readonly limit: number = MAX_LINE_BYTES,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, start)) {
      if (this.size === 0 && at - start <= this.limit) this.handler.line(chunk, start, at + 1);
      else {
        this.hold(chunk.subarray(start, at));
        this.end();
      }
      start = at + 1;
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
  }

  /** Ends the line that is being held, if any. */
  end(): void {
    if (this.size === 0) return;
    const line = Buffer.concat([...this.parts, Buffer.of(NEWLINE)]);
    const { head } = this;
    this.parts = [];
    this.size = 0;
    this.head = undefined;
    if (head === undefined) this.handler.line(line, 0, line.length);
    else this.handler.oversized(head, line.subarray(-SAMPLE_BYTES).toString());
  }

  private hold(part: Buffer): void {
    this.parts.push(part);
    this.size += part.length;
    if (this.size <= this.limit) return;
    this.head ??= Buffer.concat(this.parts, Math.min(this.size, SAMPLE_BYTES)).toString();
    this.parts = [Buffer.concat(this.parts.slice(-2)).subarray(-SAMPLE_BYTES)];
  }
}
