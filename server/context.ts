import { TRPCError } from '@trpc/server';
import type { Db } from '../db/database';
import type { Role } from '../db/schema/access';
import type { ExportStates } from './export/exports';
import type { Fleet } from './ingest/fleet';
import type { PolicyService } from './policy/service';

/** What every part of a running server shares. */
export interface App {
  db: Db;
  /** The data folder. */
  folder: string;
  /** Where browsers reach it, without a final slash. */
  address: string;
  policy: PolicyService;
  /** It serves sample data from a folder of its own. */
  demo?: boolean;
  /** The journals whose proxies are connected now. Their open sessions are live. */
  liveJournals: Set<string>;
  fleet: Fleet;
  exports: ExportStates;
  /** Aborts when the server begins to stop. */
  stopping: AbortSignal;
}

export interface Caller {
  /** Who to name in histories and notices. */
  name: string;
  /** The owner holds this machine's own token, and may do everything. */
  role: Role | 'owner';
  /** The name on a team token; the owner has none. It makes a caller the `Sender` of what it stores. */
  person?: string;
  tokenId?: number;
}

export interface Context extends App {
  caller?: Caller;
}

const GRANTS: Record<Caller['role'], Role[]> = {
  owner: ['admin', 'reviewer', 'proxy'],
  admin: ['admin', 'reviewer'],
  reviewer: ['reviewer'],
  proxy: ['proxy'],
};

export function authorise(caller: Caller | undefined, role: Role): Caller {
  if (!caller)
    throw new TRPCError({
      code: 'UNAUTHORIZED',
      message: 'This needs a valid token. To sign in, run "acp-guard open".',
    });
  if (!GRANTS[caller.role].includes(role))
    throw new TRPCError({ code: 'FORBIDDEN', message: `This needs the ${role} role.` });
  return caller;
}
