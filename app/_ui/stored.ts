import { useSyncExternalStore } from 'react';

const storageKey = (name: string): string => `acp-guard.${name}`;

function subscribe(listener: () => void): () => void {
  window.addEventListener('storage', listener);
  return () => window.removeEventListener('storage', listener);
}

export const readStored = (name: string): string | null => localStorage.getItem(storageKey(name));

export function writeStored(name: string, value: string | null): void {
  if (value === null) localStorage.removeItem(storageKey(name));
  else localStorage.setItem(storageKey(name), value);
  // The browser tells only the other tabs.
  window.dispatchEvent(new Event('storage'));
}

/** A value in this origin's storage, which all tabs follow. It is for preferences: a view's state goes in the URL. */
export function useStored(name: string): string | null {
  return useSyncExternalStore(
    subscribe,
    () => readStored(name),
    () => null,
  );
}
