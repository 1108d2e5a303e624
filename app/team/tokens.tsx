import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { parseAsInteger, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { Token } from '../../db/queries/tokens';
import { api } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { Button } from '../_ui/button';
import { Dialog } from '../_ui/overlay';
import { Empty, Loaded } from '../_ui/states';
import { type Column, Table } from '../_ui/table';
import { Time } from '../_ui/text';
import { toast } from '../_ui/toast';
import { ROLES } from './invite';

function Revoke({ token, onClose }: { token: Token; onClose: () => void }): ReactNode {
  const revoke = useMutation(
    api.tokens.revoke.mutationOptions({
      onSuccess: () => {
        toast(`Revoked the token of ${token.name}.`);
        onClose();
      },
    }),
  );
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`Revoke the ${token.role} token of ${token.name}?`}
      description="Its open connections close at once, and it never works again. What it recorded stays."
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" disabled={revoke.isPending} onClick={() => revoke.mutate({ id: token.id })}>
            Revoke
          </Button>
        </>
      }
    />
  );
}

export function Tokens(): ReactNode {
  const tokens = useQuery(api.tokens.list.queryOptions());
  const [revoking, setRevoking] = useQueryState('revoke', parseAsInteger);
  const chosen = tokens.data?.find(({ id, revokedAt }) => id === revoking && !revokedAt);

  const columns: Column<Token>[] = [
    { id: 'name', header: 'Name', cell: ({ name, revokedAt }) => (revokedAt ? <s className="muted">{name}</s> : name) },
    { id: 'role', header: 'Role', width: 90, cell: ({ role }) => ROLES[role].label },
    {
      id: 'may',
      header: 'Access',
      hideBelow: 1040,
      cell: ({ role }) => <span className="muted">{ROLES[role].may}</span>,
    },
    {
      id: 'created',
      header: 'Created',
      width: 120,
      hideBelow: 800,
      cell: ({ createdAt }) => <Time time={createdAt} />,
    },
    {
      id: 'used',
      header: 'Last used',
      width: 120,
      hideBelow: 560,
      cell: ({ usedAt }) => (usedAt ? <Time time={usedAt} /> : <span className="muted">never</span>),
    },
    {
      id: 'revoke',
      header: <span className="visually-hidden">Actions</span>,
      width: 110,
      align: 'end',
      cell: ({ id, name, role, revokedAt }) =>
        revokedAt ? (
          <Badge>Revoked</Badge>
        ) : (
          <Button variant="ghost" aria-label={`Revoke the ${role} token of ${name}`} onClick={() => setRevoking(id)}>
            Revoke
          </Button>
        ),
    },
  ];
  const empty = (
    <Empty icon={KeyRound} title="No tokens yet">
      On your own you need none. Make one for each developer whose proxy should report here, and for each reviewer.
    </Empty>
  );
  return (
    <>
      <Loaded query={tokens} empty={empty}>
        {(rows) => <Table label="Tokens" columns={columns} rows={rows} rowId={({ id }) => String(id)} />}
      </Loaded>
      {chosen && <Revoke token={chosen} onClose={() => setRevoking(null)} />}
    </>
  );
}
