// Which proxies are connected, and what they last said of themselves.
import { listMachines, type Machine, saveMachines } from '../../db/queries/proxies';
import type { ProxyStatus } from '../../proxy/audit/wire';
import type { App } from '../context';

const SAVE_MS = 500;

export interface ProxyRow extends Machine {
  id: number;
  policyCurrent: boolean;
  /** None while the machine is offline, or runs no agent. */
  connections: number;
}

const keyOf = ({ person, host }: Pick<Machine, 'person' | 'host'>): string => JSON.stringify([person, host]);

export class Fleet {
  /** By connection. */
  readonly #connected = new Map<object, Machine & { journal?: string }>();
  readonly #unsaved = new Map<string, Machine>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly app: Pick<App, 'db' | 'policy' | 'liveJournals'>) {}

  report(connection: object, person: string, status: ProxyStatus): void {
    // A connection is one proxy on one host, whatever it says later.
    const { host, journal } = this.#connected.get(connection) ?? status;
    const { version, policyVersion = null, backlogBytes } = status;
    this.#connected.set(connection, { person, host, journal, version, policyVersion, backlogBytes, lastContact: 0 });
    if (journal) this.app.liveJournals.add(journal);
    this.heardFrom(connection);
  }

  heardFrom(connection: object): void {
    const proxy = this.#connected.get(connection);
    if (!proxy) return;
    const { journal: _, ...machine } = proxy;
    this.#unsaved.set(keyOf(machine), { ...machine, lastContact: Date.now() });
    this.#timer ??= setTimeout(() => this.app.db.free.then(() => this.save()), SAVE_MS).unref();
  }

  leave(connection: object): void {
    this.heardFrom(connection);
    const journal = this.#connected.get(connection)?.journal;
    this.#connected.delete(connection);
    // A proxy may be back before its old connection is known to be dead.
    if (journal && ![...this.#connected.values()].some((other) => other.journal === journal)) {
      this.app.liveJournals.delete(journal);
    }
  }

  list(): ProxyRow[] {
    const counts = new Map<string, number>();
    for (const key of [...this.#connected.values()].map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
    return listMachines(this.app.db).map((machine) => ({
      ...machine,
      policyCurrent: machine.policyVersion === this.app.policy.current.version,
      connections: counts.get(keyOf(machine)) ?? 0,
    }));
  }

  save(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      if (this.#unsaved.size > 0) saveMachines(this.app.db, [...this.#unsaved.values()]);
      this.#unsaved.clear();
    } catch {
      // The disk is full, which the intake reports. The next contact saves these too.
    }
  }
}
