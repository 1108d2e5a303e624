import { useMutation } from '@tanstack/react-query';
import { type FormEvent, type ReactNode, useRef, useState } from 'react';
import type { LogEntry } from '../../db/queries/triage';
import { Prose } from '../_event/content';
import { api } from '../_ui/api';
import { Button } from '../_ui/button';
import { TextArea } from '../_ui/form';
import { Section } from '../_ui/frame';
import { useHotkeys } from '../_ui/keys';
import { Revealed, Time } from '../_ui/text';
import styles from './incidents.module.css';
import { describeEntry } from './looks';

export function Activity({ id, log }: { id: number; log: LogEntry[] }): ReactNode {
  const [text, setText] = useState('');
  const box = useRef<HTMLTextAreaElement>(null);
  const addNote = useMutation(api.incidents.addNote.mutationOptions({ onSuccess: () => setText('') }));
  const isReady = text.trim() !== '' && !addNote.isPending;
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (isReady) addNote.mutate({ id, text });
  };
  useHotkeys({ n: () => box.current?.focus() });

  return (
    <Section title="Notes and history">
      <ol className={styles.log}>
        {log.map((entry) => (
          <li key={entry.id}>
            <span>
              {entry.author && <strong>{entry.author} </strong>}
              <Revealed text={describeEntry(entry)} />
            </span>
            <Time time={entry.time} />
            {entry.kind === 'note' && <Prose text={entry.text ?? ''} />}
          </li>
        ))}
      </ol>
      <form className={styles.note} onSubmit={submit}>
        <TextArea
          ref={box}
          rows={2}
          aria-label="Note"
          placeholder="What you found, or what was done about it"
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit(event);
            if (event.key === 'Escape') event.currentTarget.blur();
          }}
        />
        <Button type="submit" disabled={!isReady}>
          Add note
        </Button>
      </form>
    </Section>
  );
}
