// The thread that stores large rounds, on a connection of its own.
import { parentPort, workerData } from 'node:worker_threads';
import { openDatabase } from '../../db/database';
import { messageOf } from '../../proxy/errors';
import { type Slice, storeRound } from './round';

const db = openDatabase(workerData);
parentPort?.on('message', (slices: Slice[]) => {
  try {
    parentPort?.postMessage(storeRound(db, slices));
  } catch (error) {
    // SQLite's errors lose their message on the way to another thread.
    throw new Error(messageOf(error));
  }
});
