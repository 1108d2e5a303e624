// The two WebSockets: the browsers', which carries subscriptions, and the proxies'.
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { getWSConnectionHandler } from '@trpc/server/adapters/ws';
import { type WebSocket, WebSocketServer } from 'ws';
import { INGEST_PATH } from '../proxy/audit/wire';
import { type Access, bearerOf } from './access';
import { type App, authorise } from './context';
import type { Ingest } from './ingest/ingest';
import { checkHostAndOrigin } from './network';
import { logFault, pathOf, refusalOf } from './requests';
import { appRouter } from './router';
import { BROWSER_SOCKET } from './routes';
import { found } from './trpc';

const MAX_MESSAGE_BYTES = 64 * 1024;
/** A browser that leaves this much unread is dropped. It resumes when it connects again. */
const MAX_UNREAD_BYTES = 4 * 2 ** 20;
const SIGN_IN_MS = 10_000;

type UpgradeListener = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

function browserSockets(app: App, access: Access): UpgradeListener {
  const wss = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const signedIn = new WeakSet<WebSocket>();
  const serve = getWSConnectionHandler({
    wss,
    router: appRouter,
    keepAlive: { enabled: true, pongWaitMs: 30_000 },
    // A browser cannot set headers on a WebSocket, so its token comes in the first message.
    createContext: ({ req, res, info }) => {
      const caller = authorise(
        access.identify(req, info.connectionParams?.token ?? bearerOf(req), req.socket),
        'reviewer',
      );
      signedIn.add(res);
      return { ...app, caller };
    },
    onError: (fault) => fault.path !== undefined && logFault(fault),
  });
  const dropIfStalled = (client: WebSocket): void => {
    if (client.bufferedAmount > MAX_UNREAD_BYTES) client.terminate();
  };
  app.db.changes.on('change', () => wss.clients.forEach(dropIfStalled));
  app.stopping.addEventListener('abort', () => {
    for (const client of wss.clients) client.terminate();
  });
  return (request, socket, head) =>
    wss.handleUpgrade(request, socket, head, (client) => {
      setTimeout(() => signedIn.has(client) || client.terminate(), SIGN_IN_MS).unref();
      client.on('message', () => dropIfStalled(client));
      serve(client, request);
    });
}

export function handleUpgrades(app: App, access: Access, ingest: Ingest): UpgradeListener {
  const acceptBrowser = browserSockets(app, access);
  const acceptProxy: UpgradeListener = (request, socket, head) =>
    ingest.accept(request, socket, head, authorise(access.identify(request, bearerOf(request), socket), 'proxy'));
  const sockets = new Map([
    [BROWSER_SOCKET, acceptBrowser],
    [INGEST_PATH, acceptProxy],
  ]);
  return (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      checkHostAndOrigin(request, app.address);
      found(sockets.get(pathOf(request)), 'socket')(request, socket, head);
    } catch (error) {
      const { status, message } = refusalOf(error, request);
      const headers = `connection: close\r\ncontent-type: text/plain\r\ncontent-length: ${Buffer.byteLength(message)}`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${message}`, () => socket.destroy());
    }
  };
}
