import { useMutation } from '@tanstack/react-query';
import { type FormEvent, type ReactNode, useId, useState } from 'react';
import type { Role } from '../../db/schema/access';
import { api, type Outputs } from '../_ui/api';
import { Button } from '../_ui/button';
import { Field, Input, Segmented } from '../_ui/form';
import { Dialog } from '../_ui/overlay';
import { Banner } from '../_ui/states';
import { CodeBlock } from '../_ui/text';
import styles from './team.module.css';

export const ROLES: Record<Role, { label: string; may: string }> = {
  proxy: { label: 'Proxy', may: 'Sends events and receives the policy' },
  reviewer: { label: 'Reviewer', may: 'Reads, triages and labels' },
  admin: { label: 'Admin', may: 'Reviews, and changes the policy, tokens and settings' },
};

export const ROLE_NAMES = Object.keys(ROLES) as Role[];
const ROLE_OPTIONS = ROLE_NAMES.map((value) => ({ value, label: ROLES[value].label }));
const LOOPBACK = /^\w+:\/\/(localhost|127\.[\d.]+|\[::1\])(:|$)/;

interface InviteProps {
  /** Where others reach this server. */
  address: string;
  role: Role;
  /** Null closes the dialog. */
  onRole: (role: Role | null) => void;
}

function Secret({ token, address }: { token: Outputs['tokens']['create']; address: string }): ReactNode {
  return (
    <>
      {token.role === 'proxy' ? (
        <>
          <p>Run this on the developer's machine:</p>
          <CodeBlock text={`acp-guard enroll ${address} --token ${token.secret}`} />
        </>
      ) : (
        <>
          <p>Whoever opens this link is signed in as {token.name}:</p>
          <CodeBlock text={`${address}/#token=${token.secret}`} />
        </>
      )}
      {LOOPBACK.test(address) && (
        <Banner tone="warning">
          Only this machine can reach {address}. To share the server, see <code>acp-guard serve --help</code>.
        </Banner>
      )}
    </>
  );
}

export function Invite({ address, role, onRole }: InviteProps): ReactNode {
  const form = useId();
  const [name, setName] = useState('');
  // The error is shown beside the field, and the secret is forgotten with the dialog.
  const create = useMutation(api.tokens.create.mutationOptions({ onError: () => {}, gcTime: 0 }));
  const close = (): void => onRole(null);
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (!create.isPending) create.mutate({ name, role });
  };

  if (create.data) {
    return (
      <Dialog
        key="secret"
        open
        onOpenChange={close}
        width={560}
        title={`Token for ${create.data.name}`}
        description="Copy it now. It is stored as a hash, and cannot be shown again."
        footer={
          <Button variant="primary" onClick={close}>
            Done
          </Button>
        }
      >
        <Secret token={create.data} address={address} />
      </Dialog>
    );
  }
  return (
    <Dialog
      open
      onOpenChange={close}
      title="New token"
      footer={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button variant="primary" type="submit" form={form}>
            Create
          </Button>
        </>
      }
    >
      <form id={form} className={styles.form} onSubmit={submit}>
        <Field
          label="Name"
          hint="What the token sends or changes is recorded under this name."
          error={create.error?.message}
        >
          <Input required value={name} aria-invalid={create.isError} onChange={({ target }) => setName(target.value)} />
        </Field>
        <div className={styles.role}>
          <Segmented label="Role" options={ROLE_OPTIONS} value={role} onChange={onRole} />
          <p className="muted">{ROLES[role].may}.</p>
        </div>
      </form>
    </Dialog>
  );
}
