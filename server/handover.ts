// A browser is started with its link on the command line, which any process can read. So that link works only once.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { bearerOf } from './access';
import { HANDOVER_PATH } from './local';

const VALID_MS = 120_000;

const waiting = new Map<string | undefined, string | undefined>();

/** Answers with a path that signs one browser in with the caller's token. */
export async function offerHandover(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const path = `${HANDOVER_PATH}?code=${randomUUID()}`;
  waiting.set(path, bearerOf(request));
  setTimeout(() => waiting.delete(path), VALID_MS).unref();
  response.writeHead(200, { 'content-type': 'text/plain' }).end(path);
}

export function completeHandover(request: IncomingMessage, response: ServerResponse): void {
  const token = waiting.get(request.url);
  waiting.delete(request.url);
  response.writeHead(303, { location: token ? `/#token=${token}` : '/' }).end();
}
