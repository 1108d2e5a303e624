// Where security events go from here. The server's environment says so, because the policy is sent to every proxy.
import type { CursorName } from '../../db/queries/cursors';
import { messageOf, UserError } from '../../proxy/errors';
import type { App } from '../context';
import { type ExportState, follow, type Sink } from './follower';
import { webhookSink } from './webhook';

export type ExportUrls = Partial<Record<CursorName, URL>>;
export type ExportStates = Partial<Record<CursorName, ExportState>>;

function urlIn(variable: string): URL | undefined {
  const text = process.env[variable]?.trim();
  if (!text) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new UserError(`${variable} must be an http:// or https:// address, without a user name or password.`, 2);
}

/** Not OTEL_EXPORTER_OTLP_ENDPOINT: many shells set that for other programs, and the trail must not leave unasked. */
export function exportUrls(): ExportUrls {
  return { otlp: urlIn('ACP_GUARD_OTLP_URL'), webhook: urlIn('ACP_GUARD_WEBHOOK_URL') };
}

/** Resolves once the server is stopping, and the deliveries under way have ended. */
export async function runExports(app: App, { otlp, webhook }: ExportUrls): Promise<void> {
  async function run(name: CursorName, url: URL, sink: Sink): Promise<void> {
    const state: ExportState = { host: url.host };
    app.exports[name] = state;
    await follow(app, name, sink, state).catch((error) => {
      state.fault = messageOf(error);
      console.error(`acp-guard: export to ${url.host} has stopped: ${state.fault}`);
    });
  }
  await Promise.all([
    webhook && run('webhook', webhook, webhookSink(webhook, app)),
    otlp && import('./otlp').then(({ otlpSink }) => run('otlp', otlp, otlpSink(otlp))),
  ]);
}
