import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link2, MessagesSquare, SearchX, X } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { toJson } from '../_event/content';
import { Origin } from '../_event/origin';
import { headlineOf } from '../_event/words';
import { api } from '../_ui/api';
import { Button, ButtonLink, IconButton } from '../_ui/button';
import { Scroll, Section } from '../_ui/frame';
import { eventHref, sessionHref } from '../_ui/links';
import { Empty, Loaded } from '../_ui/states';
import { Tabs } from '../_ui/tabs';
import { CodeBlock, CopyButton, Revealed } from '../_ui/text';
import styles from './detail.module.css';
import { Summary } from './summary';

const TABS = [
  { value: 'summary', label: 'Summary' },
  { value: 'json', label: 'JSON' },
] as const;

function Raw({ event }: { event: { id: string } }): ReactNode {
  const records = useQuery(api.events.records.queryOptions({ id: event.id }));
  return (
    <Scroll padded className={styles.json}>
      <Section title="Event">
        <CodeBlock text={toJson(event)} />
      </Section>
      <Section title="The records that it is made of">
        <Loaded query={records}>{(all) => <CodeBlock text={toJson(all)} />}</Loaded>
      </Section>
    </Scroll>
  );
}

export function EventDetail({ id, onSelect }: { id: string; onSelect: (id: string | null) => void }): ReactNode {
  const [tab, setTab] = useQueryState('tab', parseAsStringLiteral(['summary', 'json']).withDefault('summary'));
  const query = useQuery(api.events.get.queryOptions({ id }, { placeholderData: keepPreviousData }));
  if (query.error?.data?.code === 'NOT_FOUND') {
    return (
      <Empty
        icon={SearchX}
        title="This event is not here"
        actions={<Button onClick={() => onSelect(null)}>Show all events</Button>}
      >
        If it has only just happened, it appears by itself once its proxy has sent it. Otherwise it was removed, or
        belongs to another server.
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {(story) => {
        const { event, session } = story;
        const toSession = session.source !== 'server' && (
          <ButtonLink variant="ghost" icon={MessagesSquare} href={sessionHref(session.id, event.id)}>
            Show in session
          </ButtonLink>
        );
        return (
          <section className={styles.detail} aria-label="Event">
            <div className={styles.header}>
              <h2>
                <Revealed text={headlineOf(event, session.agent)} />
              </h2>
              <span className={styles.tools}>
                <CopyButton icon={Link2} label="Copy the link" text={location.origin + eventHref(event.id)} />
                <IconButton icon={X} label="Close" shortcut="Esc" onClick={() => onSelect(null)} />
              </span>
              <Origin info={session.info} time={event.time} />
            </div>
            <Tabs label="Views of the event" tabs={TABS} value={tab} onChange={setTab} actions={toSession}>
              {tab === 'json' ? <Raw event={event} /> : <Summary key={event.id} {...story} onSelect={onSelect} />}
            </Tabs>
          </section>
        );
      }}
    </Loaded>
  );
}
