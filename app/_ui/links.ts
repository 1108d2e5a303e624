const link = (page: string, params: Record<string, string>): string => `${page}?${new URLSearchParams(params)}`;

export const eventHref = (event: string): string => link('/events', { event });

/** `query` is in the search language. */
export const searchHref = (query: string): string => link('/events', { q: query });

/** A session's conversation, at one of its events if given. */
export const sessionHref = (session: string, event?: string): string =>
  link('/sessions', event ? { session, event } : { session });
