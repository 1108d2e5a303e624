// The text files in what was handed over: the file itself, or the logs in a zip archive.
import { fromBufferPromise, type Entry as ZipEntry } from 'yauzl';
import { messageOf, UserError } from '../../proxy/errors';

export type Bytes = AsyncIterable<Buffer>;

export interface Source {
  /** Its name in the archive, if it is in one. */
  name?: string;
  bytes: Bytes;
  /** How much of the whole has been read, from 0 to 1, once this many of its bytes are. */
  progress(read: number): number;
}

const [LF, CR] = [0x0a, 0x0d];
const ZIP_SIGNATURE = 'PK\x03\x04';
/** An archive's index is at its end. It is held in memory, since a copy on disk would hold its secrets unredacted. */
const MAX_ARCHIVE_MIB = 256;
const MAX_UNPACKED_GIB = 8;
const LOG_NAME = /(^|\/)[^./][^/]*\.(log(\.\d+)?|jsonl|txt)$/i;

function rotationOf(name: string): { family: string; age: number } {
  const [, family = name, age = 0] = /^(.*?)(?:\.(\d+))?\.log$/i.exec(name) ?? /^(.*)\.log\.(\d+)$/i.exec(name) ?? [];
  return { family, age: Number(age) };
}

/** `idea.2.log` is older than `idea.1.log`, which is older than `idea.log`. */
export function oldestFirst(a: string, b: string): number {
  const [left, right] = [rotationOf(a), rotationOf(b)];
  return left.family.localeCompare(right.family, 'en') || right.age - left.age;
}

/** A carriage return alone ends a line too. One at a chunk's end may yet be followed by its line feed. */
export async function* withLineFeeds(bytes: Bytes): Bytes {
  let afterReturn = false;
  for await (const whole of bytes) {
    const chunk: Buffer = afterReturn && whole[0] === LF ? whole.subarray(1) : whole;
    afterReturn = chunk.at(-1) === CR;
    for (let at = chunk.indexOf(CR); at !== -1; at = chunk.indexOf(CR, at + 1))
      if (chunk[at + 1] !== LF) chunk[at] = LF;
    yield chunk;
  }
}

async function* unpack(bytes: Bytes): AsyncGenerator<Source> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > MAX_ARCHIVE_MIB * 2 ** 20) {
      throw new UserError(`the archive is larger than ${MAX_ARCHIVE_MIB} MiB. Unpack it, and import its logs.`);
    }
    chunks.push(chunk);
  }
  const damaged = (error: unknown): never => {
    throw new UserError(`the archive cannot be read: ${messageOf(error)}`);
  };
  const zip = await fromBufferPromise(Buffer.concat(chunks.splice(0))).catch(damaged);
  const entries: ZipEntry[] = [];
  try {
    for await (const entry of zip.eachEntry()) if (LOG_NAME.test(entry.fileName)) entries.push(entry);
  } catch (error) {
    damaged(error);
  }
  // The library refuses an entry that unpacks to more than it declares.
  const total = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (total > MAX_UNPACKED_GIB * 2 ** 30)
    throw new UserError(`the archive unpacks to more than ${MAX_UNPACKED_GIB} GiB.`);

  async function* bytesOf(entry: ZipEntry): Bytes {
    try {
      yield* await zip.openReadStreamPromise(entry);
    } catch (error) {
      damaged(error);
    }
  }
  let done = 0;
  for (const entry of entries.sort((a, b) => oldestFirst(a.fileName, b.fileName))) {
    yield { name: entry.fileName, bytes: bytesOf(entry), progress: (read) => (done + read) / total };
    done += entry.uncompressedSize;
  }
}

/** An archive is known by its content, whatever its name. */
export async function* sourcesIn(input: Bytes, size: number): AsyncGenerator<Source> {
  const chunks = input[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < ZIP_SIGNATURE.length) {
    const { done, value } = await chunks.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* whole(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  if (head.toString('latin1', 0, ZIP_SIGNATURE.length) === ZIP_SIGNATURE) yield* unpack(whole());
  else yield { bytes: whole(), progress: (read) => read / size };
}
