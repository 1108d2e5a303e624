import { useSubscription } from '@trpc/tanstack-react-query';
import { useState } from 'react';
import { api, queryClient } from '../_ui/api';

const CATCH_UP_MS = 1000;
const SHORTEST_PAUSE_MS = 100;
/** In a flood of events, a page leaves the server alone for this many times as long as its queries took. */
const PAUSE_FACTOR = 4;

let isRefreshing = false;
let isStale = false;

async function refresh(): Promise<void> {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    // A query that is already under way may have read too early.
    isStale = queryClient.isFetching() > 0;
    const start = performance.now();
    await queryClient.invalidateQueries(
      // A hidden tab catches up when it is shown.
      { refetchType: document.hidden ? 'none' : 'active' },
      { cancelRefetch: false },
    );
    const pause = Math.max(SHORTEST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - start));
    await new Promise((resolve) => setTimeout(resolve, Math.min(pause, 3000)));
  }
  isRefreshing = false;
}

/** Keeps every query on the page fresh, and tells how the connection to the server stands. */
export function useLive(): 'connecting' | 'connected' | 'disconnected' {
  const [state, setState] = useState<ReturnType<typeof useLive>>('connecting');
  useSubscription(
    api.server.changes.subscriptionOptions(undefined, {
      onData: (topics) => {
        setState('connected');
        // The first message names no change. Catching up with the moment before it can wait for the page's own queries.
        if (topics.length === 0) setTimeout(refresh, CATCH_UP_MS);
        else refresh();
      },
      // If the token was revoked, the refresh finds that out.
      onError: refresh,
      onConnectionStateChange: ({ error }) => {
        if (!error) return;
        if (state !== 'disconnected') refresh();
        setState('disconnected');
      },
    }),
  );
  return state;
}
