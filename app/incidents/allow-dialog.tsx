import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, type Outputs } from '../_ui/api';
import { Button } from '../_ui/button';
import { Checkbox } from '../_ui/form';
import { Facts } from '../_ui/frame';
import { Dialog } from '../_ui/overlay';
import { Banner, Loaded } from '../_ui/states';
import { Code } from '../_ui/text';
import { toast } from '../_ui/toast';
import styles from './incidents.module.css';

type Proposal = Outputs['incidents']['proposal'];

const PROOFS = {
  here: 'Judged again on this machine: with this, the action passes.',
  elsewhere: 'Judged again: with this, the action passes. That machine’s disk and git state could not be looked at.',
};

interface AllowDialogProps {
  event: string;
  /** The incident to mark as a false alarm, with or without the change of policy. */
  falseAlarm?: number;
  onClose: () => void;
}

/** Shows the smallest change of policy that lets an action pass, before it is made. */
export function AllowDialog({ event, falseAlarm, onClose }: AllowDialogProps): ReactNode {
  const [anyCommand, setAnyCommand] = useState(false);
  const query = useQuery(
    api.incidents.proposal.queryOptions(
      { event, anyCommand },
      { placeholderData: keepPreviousData, staleTime: 'static', gcTime: 0 },
    ),
  );
  const mark = useMutation(api.incidents.setState.mutationOptions({ onSuccess: onClose }));
  const allow = useMutation(
    api.incidents.allow.mutationOptions({
      onSuccess: () => {
        toast('The policy now allows this. Running agents follow at once.');
        onClose();
      },
    }),
  );
  const proposal = query.data;
  const isHost = proposal?.kind === 'host';
  const canAllow = (isHost || proposal?.kind === 'exception') && !proposal.obstacle;

  return (
    <Dialog
      open
      onOpenChange={onClose}
      width={560}
      title={falseAlarm ? 'Mark as a false alarm' : isHost ? 'Allow this host' : 'Allow in this project'}
      description={
        falseAlarm && 'A false alarm is not reopened. Unless the policy changes, the action is still stopped.'
      }
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          {falseAlarm && (
            <Button
              variant={canAllow ? 'default' : 'primary'}
              onClick={() => mark.mutate({ ids: [falseAlarm], state: 'false-alarm' })}
            >
              {canAllow ? 'Only mark it' : 'Mark it'}
            </Button>
          )}
          {canAllow && (
            <Button
              variant="primary"
              disabled={allow.isPending || query.isPlaceholderData}
              onClick={() => allow.mutate({ event, anyCommand, falseAlarm: falseAlarm !== undefined })}
            >
              {`${falseAlarm ? 'Mark and allow' : 'Allow'}${isHost ? ' the host' : ''}`}
            </Button>
          )}
        </>
      }
    >
      <Loaded query={query}>
        {(proposal) => (
          <>
            <Change proposal={proposal} />
            {proposal.kind === 'exception' && proposal.canWiden && (
              <Checkbox label="Any command or tool with this target" checked={anyCommand} onChange={setAnyCommand} />
            )}
            {proposal.kind === 'exception' && (
              <Banner tone="success" icon={CircleCheck}>
                {PROOFS[proposal.judged]}
              </Banner>
            )}
            {'obstacle' in proposal && proposal.obstacle && <Banner>{proposal.obstacle}</Banner>}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Change({ proposal }: { proposal: Proposal }): ReactNode {
  if (proposal.kind === 'none') return <Banner tone="neutral">{proposal.why}</Banner>;
  if (proposal.kind === 'in-place') return <Banner tone="neutral">The policy already allows this.</Banner>;
  if (proposal.kind === 'host') {
    return (
      <p>
        Every sandboxed agent, in every project, may then connect to <Code text={proposal.host} />.
      </p>
    );
  }
  const code = (text?: string): ReactNode => text && <Code text={text} />;
  return (
    <>
      <h3>The narrowest {proposal.exceptions.length > 1 ? 'exceptions that let' : 'exception that lets'} it pass</h3>
      {proposal.exceptions.map(({ rule, target, command, project }) => (
        <div key={`${rule} ${target}`} className={styles.exception}>
          <Facts facts={{ Rule: code(rule), Target: code(target), Command: code(command), Project: code(project) }} />
        </div>
      ))}
    </>
  );
}
