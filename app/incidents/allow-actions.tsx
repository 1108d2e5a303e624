import { useMutation, useQuery } from '@tanstack/react-query';
import { Check, FolderCheck, Globe, Info, Lock, Siren } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AuditEvent } from '../../db/event';
import { isNotable } from '../_event/words';
import { api } from '../_ui/api';
import { Button, ButtonLink } from '../_ui/button';
import { Inline } from '../_ui/frame';
import { Link } from '../_ui/link';
import { toast } from '../_ui/toast';
import { AllowDialog } from './allow-dialog';
import styles from './incidents.module.css';
import { incidentHref, STATES } from './looks';

const IN_PLACE = {
  once: 'Allowed once: the agent’s next try passes.',
  always: 'The policy now allows this.',
};

interface AllowActionsProps {
  event: Pick<AuditEvent, 'id' | 'outcome' | 'decision' | 'verdict'>;
  /** Leaves out the link to the event's incident. */
  inIncident?: boolean;
}

/** The way forward from a stopped action, and the link to its incident. Draws nothing for ordinary events. */
export function AllowActions({ event, inIncident }: AllowActionsProps): ReactNode {
  const [isChoosing, setChoosing] = useState(false);
  const { data } = useQuery(api.incidents.ofEvent.queryOptions({ event: event.id }, { enabled: isNotable(event) }));
  const allow = useMutation(api.incidents.allow.mutationOptions({ onSuccess: () => toast(IN_PLACE.once) }));
  if (!data) return null;
  const incident = !inIncident && data.incident;
  const offer = event.outcome === 'prevented' ? data.offer : undefined;
  if (!offer && !incident) return null;
  const Why = event.verdict?.locked ? Lock : Info;

  return (
    <Inline>
      {offer?.kind === 'none' && (
        <span className={`${styles.status} muted`}>
          <Why />
          {offer.why}
        </span>
      )}
      {offer?.kind === 'in-place' && (
        <span className={styles.status} data-tone="success">
          <Check />
          <span>
            {IN_PLACE[offer.once ? 'once' : 'always']}{' '}
            <Link href={`/policy?tab=${offer.host ? 'lists' : 'exceptions'}`}>See the policy</Link>
          </span>
        </span>
      )}
      {offer?.kind === 'exception' && (
        <Button icon={Check} disabled={allow.isPending} onClick={() => allow.mutate({ event: event.id, once: true })}>
          Allow once
        </Button>
      )}
      {offer?.kind === 'exception' && offer.project && (
        <Button icon={FolderCheck} onClick={() => setChoosing(true)}>
          Allow in this project…
        </Button>
      )}
      {offer?.kind === 'host' && (
        <Button icon={Globe} onClick={() => setChoosing(true)}>
          Allow this host…
        </Button>
      )}
      {incident && (
        <ButtonLink variant="ghost" icon={Siren} href={incidentHref(incident.id)}>
          Incident #{incident.id} <span className="muted">{STATES[incident.state].label}</span>
        </ButtonLink>
      )}
      {isChoosing && <AllowDialog event={event.id} onClose={() => setChoosing(false)} />}
    </Inline>
  );
}
