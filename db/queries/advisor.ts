import type { Db } from '../database';
import type { EventChange } from './store';

/** Runs inside the store's transaction, with each action that it made or changed. */
export function trackOpinions(_db: Db, _actions: EventChange[]): void {}
