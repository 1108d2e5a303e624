import type { ReactNode } from 'react';
import type { Opinion } from '../../proxy/audit/schema';
import { ActionView, Prose, Reason, RuleLink, TextView, ToolView } from '../_event/content';
import { Layers } from '../_event/layers';
import { EventLine } from '../_event/line';
import { ANSWERS, GATES, isNotable, LAYERS, resultOf } from '../_event/words';
import type { Outputs } from '../_ui/api';
import { Badge, VerdictBadge, verdictLook } from '../_ui/badge';
import { formatNumber, plural } from '../_ui/format';
import { Facts, Inline, Scroll, Section } from '../_ui/frame';
import { Link } from '../_ui/link';
import { eventHref, onPlainClick, searchHref, sessionHref } from '../_ui/links';
import { Code, Time } from '../_ui/text';
import { AllowActions } from '../incidents/allow-actions';
import styles from './detail.module.css';
import { termOf } from './terms';

type Story = Outputs['events']['get'];

const AROUND = 5;

function opinionText({ outcome, risk, threshold, model, error }: Opinion): string {
  if (risk === undefined)
    return `${outcome === 'declined' ? 'Declined to rate it' : 'Failed'}${error ? `: ${error}` : ''}`;
  return `Risk ${Math.round(risk * 100)}%, ${outcome} the threshold of ${threshold}%${model ? ` (${model})` : ''}`;
}

/** What stopped it and why, and whether anything got through. */
function Verdict({ event, session }: Story): ReactNode {
  const { tone, icon: Icon, label } = verdictLook(event);
  const { verdict } = event;
  const others = session.observed - (event.outcome === 'observed' ? 1 : 0);
  return (
    <section className={styles.verdict} data-tone={tone} aria-label="Verdict">
      <div className={styles.result}>
        <Icon />
        <p>
          <strong>{label}</strong> {resultOf(event)}
        </p>
        {verdict && verdict.rule !== 'default' && <RuleLink rule={verdict.rule} />}
      </div>
      <Reason event={event} />
      {isNotable(event) && others > 0 && (
        <p>
          <Link href={searchHref(`${termOf('session', session.id)} outcome:observed`)}>
            {plural(others, 'other action')} in this session got through.
          </Link>
        </p>
      )}
      {isNotable(event) && session.coverage === 'weak' && (
        <p className="muted">This session’s coverage is weak: the agent could act without meeting a gate.</p>
      )}
      <AllowActions event={event} />
    </section>
  );
}

function Details({ event, session }: Story): ReactNode {
  const { verdict, gate, layer, answer, opinion, tool } = event;
  const rule = verdict && verdict.rule !== 'default' && (
    <Inline>
      <RuleLink rule={verdict.rule} />
      <VerdictBadge decision={verdict.unenforced ?? verdict.decision} />
      {verdict.locked && <Badge title="No policy, exception or answer lets it pass">Locked</Badge>}
      {verdict.unknown && <Badge>Judged without the disk</Badge>}
      <Link href={searchHref(termOf('rule', verdict.rule))}>All its events</Link>
    </Inline>
  );
  return (
    <Facts
      facts={{
        Rule: rule,
        'Decided by': layer && LAYERS[layer],
        'Met at': gate && GATES[gate],
        Answer:
          answer &&
          `${ANSWERS[answer]}, ${event.askedBy === 'agent' ? 'at the agent’s own prompt' : 'at the guard’s question'}`,
        Advisor: opinion && opinionText(opinion),
        Exception: verdict?.exception && <Code text={verdict.exception} />,
        Repeated: event.count && `${formatNumber(event.count)} times in all`,
        'Tool status': tool?.status?.replace('_', ' '),
        'Turn ended': event.stopReason?.replaceAll('_', ' '),
        Code: event.code && <Code text={event.code} />,
        Session: session.source !== 'server' && (
          <Link href={sessionHref(session.id, event.id)}>{session.title ?? 'Untitled session'}</Link>
        ),
        Layers: session.info.coverage && <Layers named coverage={session.info.coverage} />,
      }}
    />
  );
}

export function Summary({ onSelect, ...story }: Story & { onSelect: (id: string) => void }): ReactNode {
  const { event, session, prompt, before, after } = story;
  const isCall = event.type === 'action' || event.type === 'tool';
  return (
    <Scroll padded>
      {event.verdict && <Verdict {...story} />}
      {prompt?.text && event.type !== 'prompt' && event.type !== 'session-end' && (
        <Section title="The user asked">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <blockquote className={styles.prompt} tabIndex={0}>
            <Prose text={prompt.text} />
          </blockquote>
        </Section>
      )}
      {isCall ? (
        <Section
          title={event.outcome === 'prevented' || event.outcome === 'pending' ? 'The agent tried' : 'The agent did'}
        >
          {event.action ? <ActionView event={event} place={session.info} /> : <EventLine event={event} />}
          <ToolView event={event} />
        </Section>
      ) : (
        <TextView event={event} />
      )}
      <Section title="Around this event">
        <ol className={styles.around}>
          {[...before.slice(-AROUND), event, ...after.slice(0, AROUND)].map((near) => (
            <li key={near.id}>
              <a
                href={eventHref(near.id)}
                aria-current={near.id === event.id}
                onClick={onPlainClick(() => onSelect(near.id))}
              >
                <Time time={near.time} format="clock" />
                <EventLine event={near} project={session.project} />
                {isNotable(near) && <VerdictBadge {...near} />}
              </a>
            </li>
          ))}
        </ol>
      </Section>
      <Section title="Details">
        <Details {...story} />
      </Section>
    </Scroll>
  );
}
