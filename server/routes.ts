// Every HTTP route that is not a tRPC procedure or a file of the dashboard.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Role } from '../db/schema/access';
import type { Context } from './context';
import { downloadEvents } from './download';
import { uploadImport } from './import/upload';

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

export const ROUTES: Route[] = [
  { method: 'GET', path: '/export', role: 'reviewer', handle: downloadEvents },
  { method: 'POST', path: '/import', role: 'admin', handle: uploadImport },
];
