import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { createTRPCClient, createWSClient, httpBatchLink, isTRPCClientError, splitLink, wsLink } from '@trpc/client';
import type { inferRouterOutputs } from '@trpc/server';
import { createTRPCOptionsProxy } from '@trpc/tanstack-react-query';
import type { AppRouter } from '../../server/router';
import { readStored, writeStored } from './stored';
import { toast } from './toast';

export type Outputs = inferRouterOutputs<AppRouter>;

/** `fetch` to the server, signed in. */
export async function request(url: RequestInfo | URL, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set('authorization', `Bearer ${readStored('token')}`);
  try {
    return await fetch(url, { ...init, headers });
  } catch (cause) {
    if (init.signal?.aborted) throw cause;
    throw new Error('The server does not answer. Start it with "acp-guard open".', { cause });
  }
}

const isUnauthorized = (error: unknown): boolean =>
  isTRPCClientError<AppRouter>(error) && error.data?.code === 'UNAUTHORIZED';

export const queryClient = new QueryClient({
  // The server is often on this machine, where the browser's idea of "offline" means nothing.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  queryCache: new QueryCache({
    onError: (error) => {
      if (isUnauthorized(error)) writeStored('refused', readStored('token'));
    },
  }),
  mutationCache: new MutationCache({
    onError: (error, _input, _result, mutation) => {
      if (!mutation.options.onError) toast(error.message, 'danger');
    },
    onSuccess: () => void queryClient.invalidateQueries(),
  }),
});

// A socket, since a browser allows six HTTP connections a server and each tab's live stream would hold one.
const socket = createWSClient({
  url: () => `${location.origin.replace(/^http/, 'ws')}/trpc`,
  connectionParams: () => ({ token: readStored('token') ?? '' }),
  lazy: { enabled: true, closeMs: 0 },
  retryDelayMs: (attempt) => Math.min(250 * 2 ** attempt, 3000),
});

export const client = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: (operation) => operation.type === 'subscription',
      true: wsLink({ client: socket }),
      false: httpBatchLink({ url: '/trpc', fetch: request, maxURLLength: 8000 }),
    }),
  ],
});

/** Options for React Query: `useQuery(api.events.list.queryOptions({ … }))`. */
export const api = createTRPCOptionsProxy<AppRouter>({ client, queryClient });
