import type { Db } from '../database';
import type { EventChange } from './store';

/** Runs inside the store's transaction, with each action that it made or changed. */
export function trackIncidents(_db: Db, _actions: EventChange[]): void {}

/** The positions of the events that open incidents rest on. Retention spares their sessions. */
export function openEvidence(_db: Db): number[] {
  return [];
}

/** Runs inside the transaction that deleted events. */
export function dropEmptyIncidents(_db: Db): void {}
