import { useMutation } from '@tanstack/react-query';
import { type FormEvent, type ReactNode, useState } from 'react';
import { api } from '../_ui/api';
import { Button } from '../_ui/button';
import { TextArea } from '../_ui/form';
import { Inline } from '../_ui/frame';
import { Banner } from '../_ui/states';
import { SAVING, usePolicyView } from './editor';
import styles from './policy.module.css';

/** The file itself, for the settings that have no control, and for repairs. */
export function PolicyFile(): ReactNode {
  const view = usePolicyView();
  const saved = (view.fault ?? view).text;
  const [draft, setDraft] = useState<{ text: string; was: string }>();
  // The error stays beside the text while it is being corrected, in place of a toast.
  const replace = useMutation(api.policy.replace.mutationOptions({ ...SAVING, onError: () => {} }));
  const discard = (): void => {
    setDraft(undefined);
    replace.reset();
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (!draft) return;
    // A text area turns every line end into LF.
    const text = draft.was.includes('\r\n') ? draft.text.replaceAll('\n', '\r\n') : draft.text;
    replace.mutate({ ...draft, text }, { onSuccess: discard });
  };
  return (
    <form className={styles.file} onSubmit={submit}>
      <TextArea
        mono
        aria-label="policy.json"
        placeholder={'// Every key is optional.\n{ "preset": "standard" }'}
        readOnly={!view.mayEdit}
        value={draft?.text ?? saved}
        onChange={({ target }) => setDraft({ text: target.value, was: draft?.was ?? saved })}
      />
      {replace.error && <Banner tone="danger">{replace.error.message}</Banner>}
      {!replace.error && draft && draft.was !== saved && (
        <Banner tone="warning">Someone else has changed the policy. Copy your edits, and discard to see theirs.</Banner>
      )}
      {view.mayEdit && (
        <Inline>
          <span className="muted spacer">JSON with comments. It is checked before it is saved.</span>
          <Button disabled={!draft} onClick={discard}>
            Discard
          </Button>
          <Button variant="primary" type="submit" disabled={!draft || replace.isPending}>
            Save
          </Button>
        </Inline>
      )}
    </form>
  );
}
