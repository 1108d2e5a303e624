import type { MouseEvent } from 'react';

const link = (page: string, params: Record<string, string>): string => `${page}?${new URLSearchParams(params)}`;

export const eventHref = (event: string): string => link('/events', { event });

/** `query` is in the search language. */
export const searchHref = (query: string): string => link('/events', { q: query });

/** A session's conversation, at one of its events if given. */
export const sessionHref = (session: string, event?: string): string =>
  link('/sessions', event ? { session, event } : { session });

/** For a link that acts within the page, and can still be opened in another tab. */
export const onPlainClick =
  (act: () => void) =>
  (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    act();
  };
