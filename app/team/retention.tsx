import { useMutation } from '@tanstack/react-query';
import { type FormEvent, type ReactNode, useState } from 'react';
import { api } from '../_ui/api';
import { Button } from '../_ui/button';
import { Field, Input } from '../_ui/form';
import { DAY, formatDateTime, plural } from '../_ui/format';
import { Section } from '../_ui/frame';
import { Dialog } from '../_ui/overlay';
import { toast } from '../_ui/toast';
import styles from './team.module.css';

export function Retention({ saved }: { saved: number | null }): ReactNode {
  const [typed, setTyped] = useState(String(saved ?? ''));
  const [isConfirming, setConfirming] = useState(false);
  const days = typed === '' ? null : Number(typed);
  const save = useMutation(
    api.server.setRetention.mutationOptions({
      onSuccess: () => toast(days === null ? 'Everything is kept.' : `Sessions are kept for ${plural(days, 'day')}.`),
      onSettled: () => setConfirming(false),
    }),
  );
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (days !== null && days < (saved ?? Number.POSITIVE_INFINITY)) setConfirming(true);
    else save.mutate({ days });
  };

  return (
    <Section title="Retention">
      <p className="muted">Nothing is deleted unless you set a period, and never the evidence of an open incident.</p>
      <form className={styles.setting} onSubmit={submit}>
        <Field label="Days to keep a session">
          <Input
            type="number"
            min={1}
            max={36_500}
            placeholder="For ever"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </Field>
        <Button type="submit" disabled={days === saved}>
          Save
        </Button>
      </form>
      {isConfirming && days !== null && (
        <Dialog
          open
          onOpenChange={setConfirming}
          title={`Delete sessions after ${plural(days, 'day')}?`}
          description={`Sessions last active before ${formatDateTime(Date.now() - days * DAY)} are deleted now, unless an open incident needs them. Only a backup brings them back.`}
          footer={
            <>
              <Button onClick={() => setConfirming(false)}>Cancel</Button>
              <Button variant="danger" onClick={() => save.mutate({ days })}>
                Delete older sessions
              </Button>
            </>
          }
        />
      )}
    </Section>
  );
}
