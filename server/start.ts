// Puts the server together: one process, one database, one port.
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { openDatabase } from '../db/database';
import { announceServer, ownerToken } from '../proxy/audit/destination';
import { UserError } from '../proxy/errors';
import { Access } from './access';
import type { App } from './context';
import { exportUrls, runExports } from './export/exports';
import { Fleet } from './ingest/fleet';
import { Ingest } from './ingest/ingest';
import { serverOf, signInLink } from './local';
import { checkNetwork, listen, type NetworkOptions } from './network';
import { PolicyService } from './policy/service';
import { handleRequests } from './requests';
import { startRetention } from './retention';
import { handleUpgrades } from './sockets';

/** How long requests under way may take to finish once the server stops. */
const DRAIN_MS = 2000;

export interface RunningServer {
  app: App;
  /** Signs a browser in as the owner. */
  link: string;
  localAddress: string;
  close(): Promise<void>;
}

export async function startServer({
  folder,
  demo,
  ...network
}: NetworkOptions & Pick<App, 'folder' | 'demo'>): Promise<RunningServer> {
  checkNetwork(network);
  const exportTo = demo ? {} : exportUrls();
  const other = await serverOf(folder);
  if (other) {
    throw new UserError(
      `acp-guard is already running for ${folder}, and port ${new URL(other).port} is in use by it. Run "acp-guard open" to see it.`,
    );
  }
  const db = openDatabase(folder);
  const stop = new AbortController();
  db.changes.watch(stop.signal);
  const policy = new PolicyService(db, folder);
  const access = new Access({ db, folder }, network.publicUrl !== undefined && !network.cert);
  const { servers, address, localAddress } = await listen(network);
  const liveJournals = new Set<string>();
  const fleet = new Fleet({ db, policy, liveJournals });
  const app: App = { db, folder, address, policy, demo, liveJournals, fleet, exports: {}, stopping: stop.signal };

  const onRequest = handleRequests(app, access);
  const ingest = new Ingest(app);
  const exported = runExports(app, exportTo);
  const onUpgrade = handleUpgrades(app, access, ingest);
  for (const server of servers) server.on('request', onRequest).on('upgrade', onUpgrade);
  startRetention(app);
  const withdraw = announceServer(folder, localAddress);

  async function close(): Promise<void> {
    withdraw();
    stop.abort();
    const drained = Promise.all(servers.map((server) => once(server.close(), 'close')));
    await ingest.close();
    await Promise.race([Promise.all([drained, exported]), setTimeout(DRAIN_MS, undefined, { ref: false })]);
    for (const server of servers) server.closeAllConnections();
    policy.close();
    db.$client.close();
  }
  return { app, link: signInLink(address, ownerToken(folder)), localAddress, close };
}
