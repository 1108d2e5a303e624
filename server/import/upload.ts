// A file that was dropped on the dashboard, read as it arrives.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { UserError } from '../../proxy/errors';
import type { Context } from '../context';
import { Importer } from './importer';

export async function uploadImport(request: IncomingMessage, response: ServerResponse, ctx: Context): Promise<void> {
  const name = new URLSearchParams(request.url?.split('?')[1]).get('name') ?? 'the file';
  const importer = new Importer(ctx.db, ctx.policy.current.policy, ctx.caller);
  try {
    const bytes = request.iterator({ destroyOnReturn: false });
    const summary = await importer.read(name, bytes, Number(request.headers['content-length']));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(summary));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // A browser reads no answer until it has sent everything.
    await finished(request.resume()).catch(() => {});
    response.writeHead(400, { 'content-type': 'text/plain; charset=utf-8' }).end(error.message);
  }
}
