import { CornerDownRight, type LucideIcon, User } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionView, Prose, Reason } from '../_event/content';
import { EventLine } from '../_event/line';
import { headlineOf, isNotable, resultOf } from '../_event/words';
import { type Tone, VerdictBadge, verdictLook } from '../_ui/badge';
import { Link } from '../_ui/link';
import { eventHref, sessionHref } from '../_ui/links';
import { Revealed } from '../_ui/text';
import { AllowActions } from './allow-actions';
import type { Dossier } from './incident-detail';
import styles from './incidents.module.css';

interface ChapterProps {
  icon: LucideIcon;
  tone?: Tone;
  title: string;
  link?: ReactNode;
  children: ReactNode;
}

function Chapter({ icon: Icon, tone = 'neutral', title, link, children }: ChapterProps): ReactNode {
  return (
    <li>
      <span className={styles.marker} data-tone={tone}>
        <Icon />
      </span>
      <div className={styles.chapter}>
        <div>
          <h3>
            <Revealed text={title} />
          </h3>
          {link}
        </div>
        {children}
      </div>
    </li>
  );
}

/** What the user asked for, what the agent tried, and what it did next. */
export function Story({ story: { prompt, event, next, place } }: Pick<Dossier, 'story'>): ReactNode {
  const { icon, tone } = verdictLook(event);
  return (
    <ol className={styles.story}>
      <Chapter icon={User} title="The user asked">
        {prompt?.text ? (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          <div className={styles.prompt} tabIndex={0}>
            <Prose text={prompt.text} />
          </div>
        ) : (
          <p className="muted">No prompt was recorded before it.</p>
        )}
      </Chapter>
      <Chapter
        icon={icon}
        tone={tone}
        title={headlineOf(event, event.agent)}
        link={<Link href={eventHref(event.id)}>Open event</Link>}
      >
        <div className={styles.reason}>
          <p data-tone={tone} className={styles.fate}>
            {resultOf(event)}
          </p>
          <Reason event={event} />
        </div>
        <AllowActions event={event} inIncident />
        <ActionView event={event} place={place} />
      </Chapter>
      <Chapter
        icon={CornerDownRight}
        title="What the agent did next"
        link={<Link href={sessionHref(event.session, event.id)}>Open session</Link>}
      >
        {next.length === 0 ? (
          <p className="muted">Nothing more was recorded in this turn.</p>
        ) : (
          <ul className={styles.next}>
            {next.map((row) => (
              <li key={row.id}>
                <Link href={sessionHref(row.session, row.id)}>
                  <EventLine event={row} project={row.project} />
                  {isNotable(row) && <VerdictBadge {...row} />}
                </Link>
              </li>
            ))}
          </ul>
        )}
      </Chapter>
    </ol>
  );
}
