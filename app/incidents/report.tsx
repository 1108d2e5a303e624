// An incident as one HTML file: no script, no link and no request, so it can go to anyone.
import type { ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { subjectOf } from '../../db/event';
import type { FileDiff } from '../../proxy/audit/schema';
import { hunksOf } from '../_diff/patch';
import { shownOf } from '../_diff/shown';
import { agentLabel, headlineOf, isNotable, resultOf } from '../_event/words';
import { VERDICTS, verdictLook } from '../_ui/badge';
import { shortPath } from '../_ui/format';
import { spellHidden } from '../_ui/hidden';
import type { Dossier } from './incident-detail';
import { describeEntry, fatesOf, STATES, titleOf } from './looks';

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#dfe1e5, #43454a); --muted: light-dark(#5f6372, #a3a7b0); }
body { max-width: 820px; margin: 40px auto; padding: 0 20px; font: 14px/1.55 Inter, system-ui, sans-serif;
  background: light-dark(#fff, #1e1f22); color: light-dark(#1e1f22, #dfe1e5); overflow-wrap: anywhere; }
h1 { margin: 4px 0 16px; font-size: 22px; line-height: 1.3; } h2 { margin: 28px 0 8px; font-size: 15px; }
p { margin: 8px 0; white-space: pre-wrap; } ol { margin: 0; padding-left: 22px; } li { margin: 4px 0; }
small, dt, footer { color: var(--muted); } footer { margin-top: 36px; padding-top: 12px; border-top: 1px solid var(--line); font-size: 12px; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 24px; } dd { margin: 0; }
code, pre { font: 12px/1.6 "JetBrains Mono", ui-monospace, monospace; font-variant-ligatures: none; }
pre, blockquote { margin: 8px 0; padding: 8px 12px; border: 1px solid var(--line); border-radius: 6px; white-space: pre-wrap; }
pre > * { display: block; margin: 0 -12px; padding: 0 12px; text-decoration: none; }
ins { background: light-dark(#e3f7e7, #253627); } del { background: light-dark(#ffebec, #402929); }
.danger { color: light-dark(#bc2535, #f79595); } .alert { color: light-dark(#7a3fd9, #c4a0f3); } .warning { color: light-dark(#8a5600, #f2c55c); }
`;

const OMITTED: Record<NonNullable<FileDiff['omitted']>, string> = {
  binary: 'A binary file. Its content was not recorded.',
  secret: 'A secret file. Its values were not recorded.',
  capped: 'Too large to record in full.',
  unknown: 'Its earlier content is not known.',
};

const utc = (time: number): string => `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
const shown = (text?: string | null): string => spellHidden(text?.replaceAll('\r\n', '\n') ?? '');

function FileChange({ change, project }: { change: FileDiff; project?: string }): ReactNode {
  const name = [change.path, change.to].flatMap((path) => (path ? shortPath(path, { project }) : [])).join(' → ');
  // Only the changed passages: the rest of the file is not the reader's business.
  const lines = hunksOf(shownOf(change)).flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]);
  const keys = change.keys?.map((key) => `${key.name}: ${key.change}`) ?? [];
  return (
    <>
      <p>
        <code>{shown(name)}</code> <small>{change.omitted ? OMITTED[change.omitted] : change.op}</small>
      </p>
      {lines.length + keys.length > 0 && (
        <pre>
          {[...lines, ...keys.map((key) => ` ${shown(key)}`)].map((line, index) => {
            const Line = line[0] === '+' ? 'ins' : line[0] === '-' ? 'del' : 'span';
            // biome-ignore lint/suspicious/noArrayIndexKey: a line is known only by its place
            return <Line key={index}>{line}</Line>;
          })}
        </pre>
      )}
    </>
  );
}

function Report({ incident, story: { prompt, event, next, place, ide }, log }: Dossier): ReactNode {
  const facts = {
    State: STATES[incident.state].label,
    Rule: incident.rule,
    Project: incident.project,
    Person: event.person,
    Agent: [event.agent && agentLabel(event.agent), ide].filter(Boolean).join(' in '),
    When: utc(event.time),
    'In all': `${fatesOf(incident)
      .map((fate) => `${incident[fate]} ${VERDICTS[fate].label.toLowerCase()}`)
      .join(', ')}, since ${utc(incident.firstAt)}`,
  };
  return (
    <main>
      <small>
        acp-guard incident #{incident.id}
        {incident.sample && ' · sample data'}
      </small>
      <h1>{shown(headlineOf(event, event.agent))}</h1>
      <p className={verdictLook(event).tone}>
        <strong>{resultOf(event)}</strong>
      </p>
      <p>{shown(event.verdict?.reason)}</p>
      <dl>
        {Object.entries(facts).flatMap(([name, value]) =>
          value ? [<dt key={name}>{name}</dt>, <dd key={`${name} value`}>{shown(value)}</dd>] : [],
        )}
      </dl>
      <h2>The user asked</h2>
      {prompt?.text ? <blockquote>{shown(prompt.text)}</blockquote> : <p>No prompt was recorded before it.</p>}
      <h2>The action</h2>
      {event.action?.kind === 'write'
        ? event.action.changes.map((change) => <FileChange key={change.path} change={change} project={place.project} />)
        : event.action && <pre>{shown(subjectOf(event.action))}</pre>}
      <h2>What the agent did next</h2>
      {next.length === 0 && <p>Nothing more was recorded in this turn.</p>}
      <ol>
        {next.map((row) => (
          <li key={row.id}>
            <small>{row.kind ?? row.type}</small> {row.kind ? <code>{shown(row.summary)}</code> : shown(row.summary)}{' '}
            {isNotable(row) && <strong className={verdictLook(row).tone}>{verdictLook(row).label}</strong>}
          </li>
        ))}
      </ol>
      <h2>Notes and history</h2>
      <ol>
        {log.map((entry) => (
          <li key={entry.id}>
            {shown(`${entry.author ?? ''} ${describeEntry(entry)}`.trim())} <small>{utc(entry.time)}</small>
            {entry.kind === 'note' && <blockquote>{shown(entry.text)}</blockquote>}
          </li>
        ))}
      </ol>
      <footer>Secrets that acp-guard recognised are redacted, and the home folder is shown as ~.</footer>
    </main>
  );
}

export function renderReport(dossier: Dossier): string {
  const title = <title>{shown(`Incident #${dossier.incident.id}: ${titleOf(dossier.incident)}`)}</title>;
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${renderToStaticMarkup(title)}<style>${STYLE}</style></head>
<body>${renderToStaticMarkup(<Report {...dossier} />)}</body></html>
`;
}
