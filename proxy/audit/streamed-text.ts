import { redactPart, settledLength, wholeCharacters } from './redact';

/** The most text in one record. */
const PIECE_LENGTH = 65_536;
/** The most text in one message. */
const MESSAGE_LENGTH = 4 * 2 ** 20;
const CONTEXT_LENGTH = 512;

/** One message that arrives in chunks, let out in redacted pieces. No secret slips through between two pieces. */
export class StreamedText {
  /** The end of what was let out, which may be what marks the next word as a secret. */
  #context = '';
  #waiting = '';
  #length = 0;

  add(chunk: string): void {
    const room = MESSAGE_LENGTH - this.#length;
    this.#length += chunk.length;
    if (chunk.length <= room) this.#waiting += chunk;
    else if (room >= 0) {
      const kept = this.#waiting + chunk.slice(0, room);
      const end = settledLength(this.#context + kept) - this.#context.length;
      this.#waiting = `${kept.slice(0, Math.max(0, end))}\n[… the rest of this message is not recorded …]`;
    }
  }

  get isFull(): boolean {
    return this.#waiting.length >= PIECE_LENGTH;
  }

  /** The pieces that are safe to record. Unless the message has ended, the possible start of a secret stays. */
  take(hasEnded: boolean): string[] {
    const text = this.#context + this.#waiting;
    const end = hasEnded ? text.length : settledLength(text);
    const pieces: string[] = [];
    let from = this.#context.length;
    while (from < end) {
      const to = end - from > PIECE_LENGTH ? wholeCharacters(text, from + PIECE_LENGTH) : end;
      pieces.push(redactPart(text, from, to));
      from = to;
    }
    this.#context = text.slice(contextStart(text, from), from);
    this.#waiting = text.slice(from);
    return pieces;
  }
}

/** A private key is known only by its first line, however long ago that went by. */
function contextStart(text: string, end: number): number {
  const usual = Math.max(0, end - CONTEXT_LENGTH);
  const header = text.lastIndexOf('-----BEGIN', usual);
  return header >= 0 && end - header < PIECE_LENGTH / 4 ? header : usual;
}
