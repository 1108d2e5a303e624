// Every HTTP route that is not a tRPC procedure or a file of the dashboard.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Role } from '../db/schema/access';
import type { Context } from './context';
import { downloadEvents } from './download';
import { offerHandover } from './handover';
import { uploadImport } from './import/upload';
import { HANDOVER_PATH } from './local';

interface Route {
  method: 'GET' | 'POST';
  path: string;
  role: Role;
  handle(
    request: IncomingMessage,
    response: ServerResponse,
    context: Required<Pick<Context, 'caller'>> & Context,
  ): Promise<void>;
}

export const BROWSER_SOCKET = '/trpc';

export const ROUTES: Route[] = [
  { method: 'POST', path: HANDOVER_PATH, role: 'reviewer', handle: offerHandover },
  { method: 'GET', path: '/export', role: 'reviewer', handle: downloadEvents },
  { method: 'POST', path: '/import', role: 'admin', handle: uploadImport },
];
