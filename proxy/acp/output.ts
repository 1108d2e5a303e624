import { StringDecoder } from 'node:string_decoder';

/** More of each end than a record keeps, so that the record says that it was capped. */
const KEPT_AT_EACH_END = 256 * 1024;

/** Output that arrives in pieces. Of a long one, the start and the end are kept. */
export class Output {
  text = '';
  private decoder: StringDecoder | undefined;

  append(more: string): void {
    this.text += more;
    if (this.text.length <= 4 * KEPT_AT_EACH_END) return;
    this.text = [this.text.slice(0, KEPT_AT_EACH_END), this.text.slice(-KEPT_AT_EACH_END)].join('\n');
  }

  /** A piece may end within a character. */
  appendBase64(data: string): void {
    this.decoder ??= new StringDecoder();
    this.append(this.decoder.write(Buffer.from(data, 'base64')));
  }
}
