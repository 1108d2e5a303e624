// Gets a journal to the server without ever holding up its proxy: the network code loads late, and is not waited for.
import { spawn } from 'node:child_process';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../errors';
import { ENROLMENT_FILE } from './destination';
import type { Journal } from './journal';
import type { Entry } from './schema';
import type { Uplink } from './uplink';

/** The agent's start comes first. A server on this machine reads the journal itself until then. */
const CONNECT_AFTER_MS = 250;
/** A verdict takes effect first, and a burst of them goes as one batch. */
const SEND_AFTER_MS = 20;
const FAREWELL_MS = 200;
/** The cap is checked at the start, and then each time that the journal has grown by this many segments. */
const SEGMENTS_PER_CHECK = 8;

/** Processes that end before their first check, as each `exec` does, have one made for them this often. */
const CHECK_EVERY_MS = 3_600_000;
const CHECK_FILE = 'journals-checked';

const warn = (error: unknown): void => console.error(`acp-guard: cannot tend the journals: ${messageOf(error)}`);

export class Shipping {
  readonly #timer = setTimeout(() => this.#start().catch(warn), CONNECT_AFTER_MS).unref();
  #uplink: Uplink | undefined;
  #isClosed = false;
  #isDue = false;
  #nextCheck = SEGMENTS_PER_CHECK;

  constructor(
    private readonly folder: string,
    private readonly journal: Journal,
    private readonly lastSession: () => string,
    private readonly note: (entry: Entry) => void,
  ) {}

  appended(): void {
    if (this.#isDue || !this.#uplink) return;
    this.#isDue = true;
    setTimeout(() => {
      this.#isDue = false;
      void this.#uplink?.send();
      if (this.journal.segments >= this.#nextCheck) this.#checkCap().catch(warn);
    }, SEND_AFTER_MS).unref();
  }

  /** Call it once the journal is closed. */
  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#timer);
    const moment = (): Promise<boolean> => new Promise((resolve) => setTimeout(resolve, FAREWELL_MS, false).unref());
    const isSent = this.#uplink && (await Promise.race([this.#uplink.send(), moment()]));
    this.#uplink?.close();
    if (isSent || this.journal.segments === 0) return;
    // A team's server cannot fetch what is left, and `exec` must wait for neither the network nor the cap.
    if (!existsSync(join(this.folder, ENROLMENT_FILE)) && (this.#uplink || !this.#isCheckDue())) return;
    const courier = [join(import.meta.dirname, 'courier.js'), this.folder];
    const options = { cwd: this.folder, detached: true, stdio: 'ignore', windowsHide: true } as const;
    spawn(process.execPath, courier, options).on('error', warn).unref();
  }

  #isCheckDue(): boolean {
    const file = join(this.folder, CHECK_FILE);
    try {
      const last = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
      if (last !== undefined && Math.abs(Date.now() - last) < CHECK_EVERY_MS) return false;
      writeFileSync(file, '');
      return last !== undefined;
    } catch {
      return false;
    }
  }

  async #start(): Promise<void> {
    const { Uplink } = await import('./uplink');
    if (this.#isClosed) return;
    this.#uplink = new Uplink(this.folder, this.journal.id);
    this.#uplink.start();
    await this.#checkCap();
  }

  async #checkCap(): Promise<void> {
    this.#nextCheck = this.journal.segments + SEGMENTS_PER_CHECK;
    const { enforceCap, lossEntry } = await import('./cap');
    const lost = await enforceCap(this.folder);
    if (lost > 0) this.note(lossEntry(lost, this.lastSession()));
  }
}
