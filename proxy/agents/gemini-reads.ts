// Gemini reads a file through the IDE before it announces the call that writes it.
import { existsSync } from 'node:fs';
import { fieldsOf, textOf } from '../acp/message';
import { callBehind } from '../acp/same-action';
import type { Session } from '../acp/session';
import type { Running } from '../extension';

const EARLY_READ = 'acp-guard-early-read';

/** Makes such a read a part of the write's event, and lets it find no file. */
export function joinEarlyReads({ relay, conversation }: Running): void {
  const lastRead = new WeakMap<Session, { path: string; event: string }>();

  relay.use({
    fromAgent({ method, params }) {
      const path = method === 'fs/read_text_file' ? textOf(fieldsOf(params).path) : undefined;
      if (path === undefined) return undefined;
      const session = conversation.sessionOf(fieldsOf(params).sessionId);
      session.calls.delete(EARLY_READ);
      if (callBehind({ kind: 'read', path }, session)) return undefined;
      // The gate will take this for the call behind the read, and use its event.
      const call = session.newCall(EARLY_READ);
      call.merge({ kind: 'read', locations: [{ path }] });
      lastRead.set(session, { path, event: call.event });
    },

    fromClient({ id, error }, { request }) {
      const path =
        error !== undefined && request?.method === 'fs/read_text_file' && textOf(fieldsOf(request.params).path);
      // Gemini does not understand "not found", and would give up on creating the file.
      return path && !existsSync(path) ? { forward: { jsonrpc: '2.0', id, result: { content: '' } } } : undefined;
    },
  });

  conversation.listen({
    callChanged(session, call) {
      const read = lastRead.get(session);
      if (!read) return;
      lastRead.delete(session);
      const wasAllowed = session.calls.get(EARLY_READ)?.judged?.entry.outcome === 'allowed';
      session.calls.delete(EARLY_READ);
      if (wasAllowed && call.state.kind === 'edit' && !call.judged && call.paths.includes(read.path))
        call.event = read.event;
    },
  });
}
