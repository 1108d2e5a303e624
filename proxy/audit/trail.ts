// A proxy's audit trail: entries go through the recorder into the journal, and from there to the server.
import { codeOf, messageOf, UserError } from '../errors';
import { newId } from '../identity';
import type { Policy } from '../policy/schema';
import { Journal, journalFolder } from './journal';
import { isConversation, Recorder } from './recorder';
import { conceal } from './redact';
import type { AuditRecord, Entry } from './schema';
import { Shipping } from './shipping';
import { MAX_FRAME_BYTES } from './wire';

const FLUSH_MS = 100;
const FLUSH_ENTRIES = 512;
const FLUSH_CHARACTERS = 65_536;
/** How much waits in memory while the disk is full. Past half of it, conversation is dropped. */
const MOST_UNWRITTEN = 8 * 2 ** 20;

export interface Trail {
  /** Records the entry soon. It never throws, and costs next to nothing now. The entry must not change afterwards. */
  note(entry: Entry): void;
  /** The entry is in the journal when this returns, after all noted before it. Else it throws a `UserError`. */
  commit(entry: Entry): void;
  /** Redacts this value from now on. With the name of its variable or header, plain settings stay readable. */
  conceal(value: string, name?: string): void;
  /** Waits only a moment for the server. What it does not have by then is sent later. */
  close(): Promise<void>;
}

export interface TrailOptions {
  /** The data folder. */
  folder: string;
  policy: () => Pick<Policy, 'record'>;
}

export function openTrail({ folder, policy }: TrailOptions): Trail {
  const journal = new Journal(journalFolder(folder), newId());
  const recorder = new Recorder({ journal: journal.id, emit, policy, disk: { dataFolder: folder } });
  const shipping = new Shipping(folder, journal, () => lastSession, note);
  let lastSession = journal.id;
  let noted: [entry: Entry, time: number][] = [];
  let notedCharacters = 0;
  let unwritten = '';
  let lastLine = '';
  let dropped: { count: number; session: string } | undefined;
  let timer: NodeJS.Timeout | undefined;
  let soon: NodeJS.Immediate | undefined;

  function emit(record: AuditRecord): void {
    lastLine = '';
    if (unwritten.length > MOST_UNWRITTEN / (isConversation(record.type) ? 2 : 1)) {
      dropped = { count: (dropped?.count ?? 0) + 1, session: record.session };
      return;
    }
    lastSession = record.session;
    lastLine = lineOf(record);
    unwritten += lastLine;
  }

  function write(): void {
    if (unwritten === '') return;
    journal.append(unwritten);
    unwritten = '';
    shipping.appended();
  }

  function warn(session: string, code: string, text: string): void {
    recorder.add({ type: 'notice', session, event: newId(), code, level: 'warning', text });
  }

  /** Moves what was noted into the journal. On a full disk it stays in memory for the next attempt. */
  function flush(): void {
    clearTimeout(timer);
    clearImmediate(soon);
    timer = soon = undefined;
    const entries = noted;
    noted = [];
    notedCharacters = 0;
    for (const [entry, time] of entries) {
      try {
        recorder.add(entry, time);
      } catch (error) {
        warn(entry.session, 'not-recorded', `A ${entry.type} could not be recorded: ${messageOf(error)}`);
      }
      if (unwritten.length > FLUSH_CHARACTERS * 16) tryWrite();
    }
    recorder.flush();
    tryWrite();
  }

  function tryWrite(): void {
    try {
      write();
      if (!dropped) return;
      const { count, session } = dropped;
      dropped = undefined;
      warn(session, 'dropped', `${count} records were dropped while the journal could not be written.`);
      write();
    } catch {
      // The next verdict reports it, where the user will see it.
    }
  }

  function note(entry: Entry): void {
    noted.push([entry, Date.now()]);
    if (entry.type === 'tool') notedCharacters += entry.output?.length ?? 0;
    else if ('text' in entry) notedCharacters += entry.text.length;
    // An action's diff must show the disk as it is now.
    if (entry.type === 'action') flush();
    else if (noted.length >= FLUSH_ENTRIES || notedCharacters >= FLUSH_CHARACTERS) soon ??= setImmediate(flush);
    else timer ??= setTimeout(flush, FLUSH_MS).unref();
  }

  function commit(entry: Entry): void {
    flush();
    lastLine = '';
    recorder.add(entry);
    try {
      write();
    } catch (error) {
      // The action is refused instead, so this verdict must not turn up later.
      unwritten = unwritten.slice(0, unwritten.length - lastLine.length);
      throw cannotRecord(error, folder);
    }
  }

  function finish(): void {
    process.off('exit', finish);
    flush();
    recorder.end();
    tryWrite();
    journal.close();
  }

  function close(): Promise<void> {
    finish();
    return shipping.close();
  }

  process.on('exit', finish);
  return { note, commit, conceal, close };
}

/** No content, however it is escaped, can make a verdict too large to send. */
function lineOf(record: AuditRecord): string {
  const line = `${JSON.stringify(record)}\n`;
  if (line.length < MAX_FRAME_BYTES / 3 || Buffer.byteLength(line) <= MAX_FRAME_BYTES) return line;
  const shorten = (_key: string, value: unknown): unknown =>
    typeof value === 'string' && value.length > 512 ? `${value.slice(0, 512)}[… not recorded …]` : value;
  return `${JSON.stringify(record, shorten)}\n`;
}

function cannotRecord(error: unknown, folder: string): UserError {
  const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
  const remedy = isFull
    ? `the disk that holds ${folder} is full. Free some space on it`
    : `${journalFolder(folder)} cannot be written (${messageOf(error)}). Make it a writable folder`;
  return new UserError(`acp-guard lets nothing run that it cannot record, and ${remedy}, then try again.`);
}
