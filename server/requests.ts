// Answers each HTTP request: check where it comes from, who sends it, and hand it on.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { getTRPCErrorFromUnknown, TRPCError } from '@trpc/server';
import { nodeHTTPRequestHandler } from '@trpc/server/adapters/node-http';
import { getHTTPStatusCodeFromError } from '@trpc/server/http';
import { INGEST_PATH } from '../proxy/audit/wire';
import { UserError } from '../proxy/errors';
import { type Access, bearerOf, FAILURE_WINDOW_MS } from './access';
import { type App, authorise } from './context';
import { serveDashboard } from './dashboard';
import { completeHandover } from './handover';
import { HANDOVER_PATH } from './local';
import { checkHostAndOrigin } from './network';
import { appRouter } from './router';
import { BROWSER_SOCKET, ROUTES } from './routes';

const MAX_BODY_BYTES = 4 * 2 ** 20;
const MAX_BATCH = 100;
const JSON_TYPE = { 'content-type': 'application/json' };
const HEADERS = new Map([
  ['cache-control', 'no-store'],
  ['content-security-policy', "default-src 'none'; frame-ancestors 'none'"],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
]);

export const pathOf = (request: IncomingMessage): string => request.url?.split('?', 1)[0] ?? '';

/** Prints what is the server's own fault. */
export function logFault({ error, path }: { error: TRPCError; path?: string }): void {
  if (error.code === 'INTERNAL_SERVER_ERROR') console.error(`acp-guard: ${path} failed:`, error.cause ?? error);
}

export function refusalOf(cause: unknown, request: IncomingMessage): { status: number; message: string } {
  const error =
    cause instanceof UserError ? new TRPCError({ code: 'BAD_REQUEST', cause }) : getTRPCErrorFromUnknown(cause);
  logFault({ error, path: pathOf(request) });
  return { status: getHTTPStatusCodeFromError(error), message: error.message };
}

export function handleRequests(app: App, access: Access): RequestListener {
  const dashboard = serveDashboard();

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const path = pathOf(request);
    // A load balancer asks by IP address, and the answer tells nothing.
    if (path === '/healthz') return response.writeHead(200, JSON_TYPE).end('{"ok":true,"name":"acp-guard"}\n');
    checkHostAndOrigin(request, app.address);
    const identify = () => access.identify(request, bearerOf(request), response);
    if (path.startsWith('/trpc/')) {
      return nodeHTTPRequestHandler({
        router: appRouter,
        req: request,
        res: response,
        path: path.slice('/trpc/'.length),
        createContext: () => ({ ...app, caller: authorise(identify(), 'reviewer') }),
        allowMethodOverride: true,
        maxBodySize: MAX_BODY_BYTES,
        maxBatchSize: MAX_BATCH,
        onError: logFault,
      });
    }
    const route = ROUTES.find((each) => each.path === path && each.method === request.method);
    if (route) return route.handle(request, response, { ...app, caller: authorise(identify(), route.role) });
    if (path === HANDOVER_PATH) return completeHandover(request, response);
    if (path === BROWSER_SOCKET || path === INGEST_PATH) {
      throw new UserError(`${path} is a WebSocket. A reverse proxy must pass on the Upgrade and Connection headers.`);
    }
    const isFile =
      (request.method === 'GET' || request.method === 'HEAD') && !ROUTES.some((each) => each.path === path);
    if (isFile) return dashboard(request, response);
    throw new TRPCError({ code: 'METHOD_NOT_SUPPORTED', message: `${request.method} is not supported here.` });
  }

  return (request, response) => {
    respond(request, response.setHeaders(HEADERS)).catch((error) => {
      if (response.destroyed) return;
      const { status, message } = refusalOf(error, request);
      // Cut off, so that half a download cannot pass for a whole one.
      if (response.headersSent) return void response.destroy();
      if (status === 429) response.setHeader('retry-after', FAILURE_WINDOW_MS / 1000);
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${message}\n`);
    });
  };
}
