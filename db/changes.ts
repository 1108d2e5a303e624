// The signal that live views wait for. It crosses processes, since the CLI also writes while a server runs.
import { EventEmitter } from 'node:events';
import { watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const TOPICS = ['events', 'incidents', 'policy', 'advisor', 'proxies', 'tokens', 'settings'] as const;
export type Topic = (typeof TOPICS)[number];

const SIGNAL_FILE = 'changed';

export class Changes extends EventEmitter<{ change: [topic: Topic] }> {
  #watching = false;

  constructor(private readonly folder: string) {
    super();
    this.setMaxListeners(0);
  }

  /** Call it once the change is committed. */
  announce(topic: Topic): void {
    this.emit('change', topic);
    // Empty, so that it needs no room on a full disk.
    if (!this.#watching) writeFileSync(join(this.folder, SIGNAL_FILE), '', { mode: 0o600 });
  }

  /** Also hears what other processes announce, until the signal aborts. */
  watch(signal: AbortSignal): void {
    this.#watching = true;
    watch(this.folder, { signal, persistent: false }, (_change, name) => {
      if (name === SIGNAL_FILE) for (const topic of TOPICS) this.emit('change', topic);
    }).on('error', (error) => console.error(`acp-guard: cannot watch ${this.folder}: ${error.message}`));
  }
}
