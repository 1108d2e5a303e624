import { ChevronRight, Lightbulb, ListChecks } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { AuditEvent } from '../../db/event';
import type { SessionInfo } from '../../proxy/audit/schema';
import { ActionView, Reason, RuleLink, TextView, ToolView } from '../_event/content';
import { EventLine } from '../_event/line';
import { headlineOf, isNotable, LAYERS, resultOf } from '../_event/words';
import { Badge, VerdictBadge, verdictLook } from '../_ui/badge';
import { Link } from '../_ui/link';
import { eventHref } from '../_ui/links';
import { Banner } from '../_ui/states';
import { Revealed, Time } from '../_ui/text';
import styles from './conversation.module.css';

interface EntryProps {
  event: AuditEvent;
  info: SessionInfo;
  isOpen: boolean;
  onToggle: (id: string) => void;
}

function Fold({
  event,
  isOpen,
  onToggle,
  head,
  children,
}: EntryProps & { head: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <button type="button" className={styles.fold} aria-expanded={isOpen} onClick={() => onToggle(event.id)}>
        {head}
        <ChevronRight className={styles.chevron} />
      </button>
      {isOpen && <div className={styles.folded}>{children}</div>}
    </>
  );
}

function Verdict({ event, info }: EntryProps): ReactNode {
  return (
    <article className={styles.verdict} data-tone={verdictLook(event).tone}>
      <header>
        <VerdictBadge {...event} />
        <strong className="truncate spacer">
          <Revealed text={headlineOf(event, info.agent)} />
        </strong>
        <Link href={eventHref(event.id)}>Details</Link>
      </header>
      <div>
        <ActionView event={event} place={info} />
        <p>
          {resultOf(event)} {event.rule !== 'default' && <RuleLink rule={event.rule ?? ''} />}
        </p>
        <Reason event={event} />
        {event.outcome !== 'prevented' && <ToolView event={event} />}
      </div>
    </article>
  );
}

function ToolCall(props: EntryProps): ReactNode {
  const { event, info } = props;
  const head = (
    <>
      <EventLine event={event} project={info.project} />
      {event.count !== undefined && <Badge>{event.count} times</Badge>}
      {event.layer === 'sandbox' && <Badge>{LAYERS.sandbox}</Badge>}
      {event.tool?.status === 'failed' && <Badge>failed</Badge>}
    </>
  );
  return (
    <Fold {...props} head={head}>
      <ActionView event={event} place={info} />
      <ToolView event={event} />
      <p className="muted">
        {event.action && `${resultOf(event)} `}
        <Link href={eventHref(event.id)}>Details</Link>
      </p>
    </Fold>
  );
}

function Body(props: EntryProps): ReactNode {
  const { event, info } = props;
  switch (event.type) {
    case 'prompt':
      return (
        <div className={styles.prompt}>
          <strong>{info.person ?? 'User'}</strong>
          <TextView event={event} />
          {event.stopReason && event.stopReason !== 'end_turn' && (
            <Badge>Turn ended: {event.stopReason.replaceAll('_', ' ')}</Badge>
          )}
        </div>
      );
    case 'message':
      return (
        <div className={styles.message}>
          <TextView event={event} />
        </div>
      );
    case 'thought':
      return (
        <Fold
          {...props}
          head={
            <span className={styles.label}>
              <Lightbulb /> Thought
            </span>
          }
        >
          <div className="muted">
            <TextView event={event} />
          </div>
        </Fold>
      );
    case 'plan':
      return (
        <div className={styles.plan}>
          <span className={styles.label}>
            <ListChecks /> Plan
          </span>
          <TextView event={event} />
        </div>
      );
    case 'notice':
      return (
        <Banner tone={event.level === 'warning' ? 'warning' : 'neutral'}>
          <TextView event={event} />
        </Banner>
      );
    case 'session-start':
    case 'session-end':
      return <p className={styles.boundary}>{event.type === 'session-end' ? event.summary : headlineOf(event)}</p>;
    default:
      return isNotable(event) ? <Verdict {...props} /> : <ToolCall {...props} />;
  }
}

/** One event, as it reads in a conversation. */
export const Entry = memo(function Entry(props: EntryProps): ReactNode {
  return (
    <div className={styles.entry} data-type={isNotable(props.event) ? 'verdict' : props.event.type}>
      <span className={styles.time}>
        <Time time={props.event.time} format="clock" />
      </span>
      <div>
        <Body {...props} />
      </div>
    </div>
  );
});
