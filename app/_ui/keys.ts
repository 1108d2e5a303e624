import { useEffect, useEffectEvent } from 'react';

const TEXT_ENTRY = 'input, textarea, [role="combobox"], [role="dialog"], [role="menu"], [role="listbox"]';

/** Binds single keys, named as in `KeyboardEvent.key`. They rest while the user types or a popup is open. */
export function useHotkeys(bindings: Record<string, (() => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(TEXT_ENTRY)) return;
    const action = bindings[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);
}

/** `j` and `k` move the selection through `ids`, and Escape clears it. */
export function useListKeys<Id>(
  ids: readonly Id[],
  selected: Id | null | undefined,
  select: (id: Id | null) => void,
): void {
  const move = (step: number): void => {
    const at = selected == null ? -1 : ids.indexOf(selected);
    const next = ids[at < 0 ? 0 : at + step];
    if (next !== undefined) select(next);
  };
  useHotkeys({ j: () => move(1), k: () => move(-1), Escape: selected == null ? undefined : () => select(null) });
}
