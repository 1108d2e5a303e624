import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { FileDown, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { IncidentState } from '../../db/schema/incidents';
import { EventLine } from '../_event/line';
import { OpenInIde } from '../_ide/open-in-ide';
import { api, client, type Outputs } from '../_ui/api';
import { Badge, VERDICTS, VerdictBadge } from '../_ui/badge';
import { Button, IconButton } from '../_ui/button';
import { download } from '../_ui/download';
import { formatNumber, shortPath } from '../_ui/format';
import { Facts, Inline, Scroll, Section, Toolbar } from '../_ui/frame';
import { useHotkeys } from '../_ui/keys';
import { Link } from '../_ui/link';
import { Tooltip } from '../_ui/overlay';
import { Loaded } from '../_ui/states';
import { Table } from '../_ui/table';
import { Code, Path, Revealed, Time } from '../_ui/text';
import { Activity } from './activity';
import { AllowDialog } from './allow-dialog';
import { StateBadge } from './incident-row';
import styles from './incidents.module.css';
import { fatesOf, NEXT_STATES, STATES, titleOf } from './looks';
import { Story } from './story';
import { useIncidentsView } from './view';

export type Dossier = Outputs['incidents']['get'];

export function IncidentDetail({ id }: { id: number }): ReactNode {
  const [{ event }, setView] = useIncidentsView();
  const query = useQuery(
    api.incidents.get.queryOptions({ id, event: event ?? undefined }, { placeholderData: keepPreviousData }),
  );
  const pane = useRef<HTMLDivElement>(null);
  const tell = (event: string): void => {
    setView({ event });
    pane.current?.scrollTo({ top: 0 });
  };
  return (
    <>
      <Toolbar className={styles.actions}>
        {query.data ? <Actions dossier={query.data} /> : <span className="spacer" />}
        <IconButton icon={X} label="Close" shortcut="Esc" onClick={() => setView({ incident: null, event: null })} />
      </Toolbar>
      <Loaded query={query}>
        {(dossier) => (
          <Scroll ref={pane} padded role="region" aria-label={`Incident ${id}`}>
            <Heading dossier={dossier} />
            <Story story={dossier.story} />
            {dossier.incident.count > 1 && <Occurrences dossier={dossier} onSelect={tell} />}
            <Activity id={id} log={dossier.log} />
          </Scroll>
        )}
      </Loaded>
    </>
  );
}

function Actions({ dossier: { incident, story } }: { dossier: Dossier }): ReactNode {
  const [isDoubted, setDoubted] = useState(false);
  const setState = useMutation(api.incidents.setState.mutationOptions());
  const report = useMutation({
    mutationFn: async () => {
      const [dossier, { renderReport }] = await Promise.all([
        client.incidents.report.query({ id: incident.id, event: story.event.id }),
        import('./report'),
      ]);
      download(`incident-${incident.id}.html`, renderReport(dossier), 'text/html');
    },
  });
  const moveTo = (state: IncidentState): void =>
    state === 'false-alarm' ? setDoubted(true) : setState.mutate({ ids: [incident.id], state });
  const moves = NEXT_STATES[incident.state];
  useHotkeys(Object.fromEntries(moves.map((state) => [STATES[state].key, () => moveTo(state)])));

  return (
    <>
      <Inline className={styles.moves}>
        {moves.map((state) => (
          <Tooltip key={state} text={`Mark as ${STATES[state].label.toLowerCase()}`} shortcut={STATES[state].key}>
            <Button variant="ghost" icon={STATES[state].icon} onClick={() => moveTo(state)}>
              {STATES[state].verb}
            </Button>
          </Tooltip>
        ))}
      </Inline>
      <Tooltip text="Download a redacted page for someone without access">
        <Button variant="ghost" icon={FileDown} aria-label="Report" onClick={() => report.mutate()}>
          <span className={styles.wide}>Report</span>
        </Button>
      </Tooltip>
      {isDoubted && <AllowDialog event={story.event.id} falseAlarm={incident.id} onClose={() => setDoubted(false)} />}
    </>
  );
}

function Heading({ dossier: { incident, story } }: { dossier: Dossier }): ReactNode {
  const { rule, target, project, home, count } = incident;
  const isPath = /^(\/|[a-z]:[\\/])/i.test(target) && !rule.startsWith('advisor.');
  return (
    <header className={styles.heading}>
      <h2>
        <Code text={titleOf(incident)} /> <span className="muted">#{incident.id}</span>
      </h2>
      <Inline>
        <StateBadge state={incident.state} />
        {fatesOf(incident).map((fate) => (
          <Badge key={fate} tone={VERDICTS[fate].tone} icon={VERDICTS[fate].icon}>
            {VERDICTS[fate].label}
            {count > 1 && ` ×${formatNumber(incident[fate])}`}
          </Badge>
        ))}
        {incident.sample && <Badge>Sample data</Badge>}
      </Inline>
      <Facts
        facts={{
          Rule: (
            <Link href={rule.startsWith('advisor.') ? '/advisor' : `/policy?${new URLSearchParams({ rule })}`}>
              <Code text={rule} />
            </Link>
          ),
          Target: isPath ? (
            <span className={styles.target}>
              <Path path={target} project={project} home={home} />
              <OpenInIde path={target} project={project} ide={story.ide} />
            </span>
          ) : (
            target && !rule.startsWith('advisor.') && <Code text={target} />
          ),
          Project: project && <Code text={shortPath(project, { home })} />,
          Who: <Revealed text={[story.event.person, story.ide].filter(Boolean).join(' in ')} />,
          When: <Time time={story.event.time} format="full" />,
        }}
      />
    </header>
  );
}

function Occurrences({ dossier, onSelect }: { dossier: Dossier; onSelect: (event: string) => void }): ReactNode {
  const { incident, occurrences, story } = dossier;
  const isCut = occurrences.length < incident.count;
  return (
    <Section
      card
      title="Events"
      actions={
        isCut && (
          <span className="muted">
            The latest {occurrences.length} of {formatNumber(incident.count)}
          </span>
        )
      }
    >
      <Table
        label="Events of this incident"
        rows={occurrences}
        rowId={({ id }) => id}
        onSelect={onSelect}
        columns={[
          {
            id: 'action',
            header: 'Action',
            cell: (row) => (
              <span className={styles.occurrence}>
                <EventLine event={row} project={row.project} />
                {row.id === story.event.id && <Badge tone="info">Shown</Badge>}
              </span>
            ),
          },
          { id: 'person', header: 'Person', width: 110, hideBelow: 560, cell: (row) => row.person },
          { id: 'outcome', header: 'Outcome', width: 128, hideBelow: 560, cell: (row) => <VerdictBadge {...row} /> },
          { id: 'time', header: 'When', width: 104, align: 'end', cell: (row) => <Time time={row.time} /> },
        ]}
      />
    </Section>
  );
}
