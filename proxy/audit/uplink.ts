// Sends journals to the server and takes its policy, for as long as a proxy runs. Nothing ever waits for it.
import { type FSWatcher, watch } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../errors';
import { Connection, TokenRefused } from './connection';
import { type Destination, destinationOf, ENROLMENT_FILE, SERVER_FILE } from './destination';
import { Outbox } from './outbox';
import { keepTeamPolicy } from './team-policy';
import type { PushedPolicy } from './wire';

const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 15_000;
const REFUSED_RETRY_MS = 300_000;
const REPORT_MS = 2000;

export class Uplink {
  readonly #own: Outbox;
  readonly #dead: Outbox;
  readonly #warned = new Set<string>();
  #watcher: FSWatcher | undefined;
  #destination: Destination | undefined;
  #connection: Connection | undefined;
  #isOpen = false;
  #sending: Promise<boolean> | undefined;
  #hasNews = false;
  #policyVersion: number | undefined;
  #reportedAt = 0;
  #reportedBacklog = 0;
  #retryMs = FIRST_RETRY_MS;
  #retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    /** The proxy's own journal. Those of dead proxies are sent too. */
    private readonly journal?: string,
  ) {
    this.#own = new Outbox(folder, (segment) => segment.journal === journal);
    this.#dead = new Outbox(folder, (segment) => segment.journal !== journal && segment.state !== 'live');
  }

  /** Connects now, and again whenever a server starts here or the machine is enrolled. */
  start(): void {
    try {
      this.#watcher = watch(this.folder, { persistent: false }, (_change, name) => {
        if (name === SERVER_FILE || name === ENROLMENT_FILE) void this.connect();
      }).on('error', (error) => this.#warn(error));
    } catch (error) {
      this.#warn(error);
    }
    void this.connect();
  }

  /** Resolves when all that was waiting has been sent, or the attempt has failed. */
  async connect(): Promise<void> {
    const destination = this.#lookUp();
    if (this.#connection && isDeepStrictEqual(destination, this.#destination)) return;
    this.#disconnect();
    this.#destination = destination;
    if (!destination) return;
    try {
      const connection = new Connection(destination, (policy) => this.#follow(destination, policy));
      this.#connection = connection;
      void connection.closed.then((fault) => this.#connection === connection && this.#retryLater(fault));
      await connection.opened;
      await this.#sending;
      if (this.#connection !== connection) return;
      this.#isOpen = true;
      this.#report();
      await this.send(true);
    } catch {
      // The connection's end schedules the next attempt.
    }
  }

  /** Sends what is new in the proxy's journal. Resolves with whether the server now has all of it. */
  send(withDead: boolean = false): Promise<boolean> {
    this.#hasNews = true;
    if (!this.#connection || !this.#isOpen) return Promise.resolve(false);
    this.#sending ??= this.#drain(this.#connection, withDead);
    return this.#sending;
  }

  close(): void {
    this.#watcher?.close();
    this.#disconnect();
  }

  async #drain(connection: Connection, withDead: boolean): Promise<boolean> {
    const abandoned = (journal: string): void => connection.abandoned(journal);
    const store = async (lines: Buffer): Promise<void> => {
      await connection.store(lines);
      this.#retryMs = FIRST_RETRY_MS;
      if (Date.now() - this.#reportedAt > REPORT_MS) this.#report(lines.length);
    };
    const sendOwn = async (): Promise<void> => {
      this.#hasNews = false;
      await this.#own.drain({ store, abandoned });
    };
    try {
      await sendOwn();
      // What happens now goes ahead of a long backlog.
      const storeOld = (lines: Buffer): Promise<void> =>
        store(lines).then(() => (this.#hasNews ? sendOwn() : undefined));
      if (withDead) await this.#dead.drain({ store: storeOld, abandoned });
      while (this.#hasNews) await sendOwn();
      if (this.#reportedBacklog > 0) this.#report();
      return true;
    } catch (error) {
      connection.close(error as Error);
      return false;
    } finally {
      this.#sending = undefined;
    }
  }

  #report(justStored: number = 0): void {
    this.#reportedAt = Date.now();
    const backlogBytes = Math.max(0, this.#own.backlogBytes + this.#dead.backlogBytes - justStored);
    this.#reportedBacklog = backlogBytes;
    this.#connection?.report({ journal: this.journal, policyVersion: this.#policyVersion, backlogBytes });
  }

  #follow(destination: Destination, { version, text }: PushedPolicy): void {
    try {
      // The machine may have left the team a moment ago.
      if (destination.team && isDeepStrictEqual(destination, this.#lookUp())) keepTeamPolicy(this.folder, text);
      this.#policyVersion = version;
      if (this.#isOpen) this.#report();
    } catch (error) {
      this.#warn(`${messageOf(error)} The last good policy stays in force.`);
    }
  }

  #lookUp(): Destination | undefined {
    try {
      return destinationOf(this.folder);
    } catch (error) {
      this.#warn(error);
      return undefined;
    }
  }

  #disconnect(): void {
    clearTimeout(this.#retry);
    this.#connection?.close();
    this.#connection = undefined;
    this.#isOpen = false;
  }

  #retryLater(fault: Error): void {
    if (this.#isOpen && !this.#sending) this.#retryMs = FIRST_RETRY_MS;
    this.#disconnect();
    const isRefused = fault instanceof TokenRefused;
    if (isRefused) this.#warn(`${fault.message} Records wait in the journal until you run "acp-guard enroll" again.`);
    // At random, so that a fleet does not come back all at once.
    const pause = (isRefused ? REFUSED_RETRY_MS : this.#retryMs) * (0.5 + Math.random() / 2);
    this.#retryMs = Math.min(this.#retryMs * 1.5, LAST_RETRY_MS);
    this.#retry = setTimeout(() => this.connect(), pause).unref();
  }

  #warn(fault: unknown): void {
    const message = messageOf(fault);
    if (!this.#warned.has(message)) console.error(`acp-guard: ${message}`);
    this.#warned.add(message);
  }
}

/** One attempt to send the journals of proxies that have ended. */
export async function sendJournals(folder: string): Promise<void> {
  const uplink = new Uplink(folder);
  await uplink.connect();
  uplink.close();
}
