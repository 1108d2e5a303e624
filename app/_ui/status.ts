import { useQuery } from '@tanstack/react-query';
import { api, type Outputs } from './api';

/** Who is signed in, and what the server holds. Undefined until it has answered. */
export function useStatus(): Outputs['server']['status'] | undefined {
  return useQuery(api.server.status.queryOptions(undefined, { refetchOnMount: false })).data;
}

export function useIsAdmin(): boolean {
  const role = useStatus()?.role;
  return role === 'owner' || role === 'admin';
}
