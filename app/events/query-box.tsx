import { useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { flushSync } from 'react-dom';
import { completeQuery, quote } from '../../db/search/parse';
import { api } from '../_ui/api';
import { SearchInput } from '../_ui/form';
import overlay from '../_ui/overlay.module.css';
import { reveal } from '../_ui/table';
import styles from './events.module.css';

interface QueryBoxProps {
  query: string;
  isInvalid: boolean;
  onSubmit: (query: string) => void;
}

/** The search box. It completes keys and values at the caret, and searches on Enter. */
export function QueryBox({ query, isInvalid, onSubmit }: QueryBoxProps): ReactNode {
  const id = useId();
  const [draft, setDraft] = useState<string>();
  // The caret's place while completions are shown.
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(-1);
  const text = draft ?? query;

  const { start, end, key, typed, options: known } = completeQuery(text, caret ?? 0);
  const occurring = useQuery(
    api.events.values.queryOptions(
      { key: key ?? 'rule', typed: typed.slice(0, 200) },
      { enabled: caret !== undefined && key !== undefined && known.length === 0 },
    ),
  );
  const found = key && known.length === 0 ? (occurring.data ?? []).map((value) => ({ text: quote(value) })) : known;
  const options: typeof known = caret === undefined ? [] : found.filter((option) => option.text !== typed);

  const edit = (next: string, at?: number): void => {
    setDraft(next);
    setCaret(at);
    setActive(-1);
  };
  const submit = (next: string): void => {
    setDraft(undefined);
    setCaret(undefined);
    onSubmit(next.trim());
  };
  const accept = (option: string): void => {
    const head = text.slice(0, start) + option;
    const whole = head + text.slice(end);
    if (key) submit(whole);
    else flushSync(() => edit(whole, head.length));
    if (!key) (document.getElementById(id) as HTMLInputElement).setSelectionRange(head.length, head.length);
  };

  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>): void => {
    // Enter also ends the composing of a Korean syllable.
    if (event.nativeEvent.isComposing) return;
    const chosen = options[event.key === 'Tab' && (typed || key) ? Math.max(active, 0) : active];
    if (chosen && (event.key === 'Enter' || (event.key === 'Tab' && !event.shiftKey))) accept(chosen.text);
    else if (event.key === 'Enter') submit(text);
    else if (event.key === 'ArrowDown' && caret === undefined) setCaret(event.currentTarget.selectionStart ?? 0);
    else if (event.key === 'ArrowDown') setActive(Math.min(active + 1, options.length - 1));
    else if (event.key === 'ArrowUp') setActive(Math.max(active - 1, -1));
    else if (event.key === 'Escape' && options.length > 0) setCaret(undefined);
    else if (event.key === 'Escape') event.currentTarget.blur();
    else return;
    event.preventDefault();
  };

  return (
    <div className={styles.query}>
      <SearchInput
        id={id}
        label="Search events"
        placeholder='Search: gradle "git push" decision:deny -agent:codex since:24h'
        role="combobox"
        aria-expanded={options.length > 0}
        aria-controls={`${id}-options`}
        aria-activedescendant={options[active] && `${id}-${active}`}
        aria-invalid={isInvalid && draft === undefined}
        value={text}
        onChange={({ target }) => (target.value ? edit(target.value, target.selectionStart ?? 0) : submit(''))}
        onClick={({ currentTarget }) => setCaret(currentTarget.selectionStart ?? 0)}
        onKeyDown={onKeyDown}
        onBlur={() => (draft === undefined ? setCaret(undefined) : submit(draft))}
      />
      {options.length > 0 && (
        <div
          id={`${id}-options`}
          role="listbox"
          aria-label="Completions"
          tabIndex={-1}
          className={styles.completions}
          onMouseDown={(event) => event.preventDefault()}
        >
          {options.map((option, index) => (
            <div
              key={option.text}
              id={`${id}-${index}`}
              ref={index === active ? reveal : undefined}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              className={overlay.item}
              onMouseMove={() => setActive(index)}
              onMouseDown={() => accept(option.text)}
            >
              <code className={option.help ? undefined : 'truncate'}>{option.text}</code>
              <span className="muted truncate">{option.help}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
