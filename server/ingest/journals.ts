// This machine's own journals, read straight into the database: those of dead proxies, and of any not yet connected.
import { watch } from 'node:fs';
import type { Db } from '../../db/database';
import { endSessionsOf } from '../../db/queries/proxies';
import { enrolment } from '../../proxy/audit/destination';
import { journalFolder, SEGMENT_NAME } from '../../proxy/audit/journal';
import { Outbox, type Receiver } from '../../proxy/audit/outbox';
import { listSegments } from '../../proxy/audit/segments';
import { sendJournals } from '../../proxy/audit/uplink';
import { messageOf } from '../../proxy/errors';
import { privateFolder } from '../../proxy/home';
import type { App } from '../context';
import { Intake, noteRefusals } from './intake';

const SETTLE_MS = 20;
/** A killed proxy still counts as running until its parent has noticed. */
const SECOND_LOOK_MS = 2000;

function receiver(db: Db, intake: Intake): Receiver {
  return {
    async store(lines) {
      const receipt = await intake.store(lines, {});
      if (receipt.refusals > 0) noteRefusals(db, receipt, 'this machine');
    },
    abandoned: (journal) => endSessionsOf(db, journal, {}),
  };
}

/** Stores what was recorded while no server ran. An enrolled machine's journals are left for its team's server. */
export async function storeJournals(db: Db, folder: string): Promise<void> {
  if (enrolment(folder)) return;
  const intake = new Intake(db);
  await new Outbox(folder, () => true).drain(receiver(db, intake)).finally(() => intake.close());
}

export class JournalSweeper {
  readonly #outbox: Outbox;
  #sweeping: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #secondLook: NodeJS.Timeout | undefined;
  #lastFault = '';

  constructor(
    private readonly app: App,
    private readonly intake: Intake,
  ) {
    const { folder, liveJournals, stopping } = app;
    this.#outbox = new Outbox(folder, ({ journal }) => !liveJournals.has(journal));
    watch(privateFolder(journalFolder(folder)), { persistent: false, signal: stopping }, (_change, name) => {
      if (!liveJournals.has(SEGMENT_NAME.exec(name ?? '')?.[1] ?? '')) this.soon();
    }).on('error', (error) => this.#warn(error));
    this.#sweep();
  }

  /** Call it when a proxy may have died. */
  soon(): void {
    this.#timer ??= setTimeout(() => this.#sweep(), SETTLE_MS).unref();
    this.#lookAgain();
  }

  async close(): Promise<void> {
    await this.#sweeping;
  }

  #lookAgain(): void {
    clearTimeout(this.#secondLook);
    this.#secondLook = setTimeout(() => this.#sweep(), SECOND_LOOK_MS).unref();
  }

  #sweep(): void {
    this.#sweeping = this.#sweeping.then(async () => {
      this.#timer = undefined;
      const { db, folder, stopping } = this.app;
      const { store, abandoned } = receiver(db, this.intake);
      try {
        stopping.throwIfAborted();
        if (!enrolment(folder)) {
          await this.#outbox.drain({ store: (lines) => store(lines).then(() => stopping.throwIfAborted()), abandoned });
        } else if (listSegments(folder).some(({ state }) => state !== 'live')) void sendJournals(folder);
      } catch (error) {
        if (stopping.aborted) return;
        this.#warn(error);
        this.#lookAgain();
      }
    });
  }

  #warn(error: unknown): void {
    if (messageOf(error) !== this.#lastFault)
      console.error(`acp-guard: cannot store the journals: ${messageOf(error)}`);
    this.#lastFault = messageOf(error);
  }
}
