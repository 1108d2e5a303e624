import { Circle, CircleCheck, CircleDot } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { type AuditEvent, subjectOf } from '../../db/event';
import { Diff } from '../_diff/diff';
import { OpenInIde } from '../_ide/open-in-ide';
import { type Place, shortPath } from '../_ui/format';
import { Facts } from '../_ui/frame';
import { Link } from '../_ui/link';
import { Code, CodeBlock, Path, Revealed } from '../_ui/text';
import styles from './event.module.css';

const Markdown = lazy(() => import('./markdown'));

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one
const COLOURS = /\x1b\[[\d;]*m/g;
const ABSOLUTE_PATH = /^(\/|[a-z]:[\\/])/i;

export const toJson = (value: unknown): string => JSON.stringify(value, null, 2);

interface ActionViewProps {
  event: Pick<AuditEvent, 'action' | 'verdict' | 'effects'>;
  place: Place;
}

/** What an action would do: a write's diff, or a command with its offending part and its effects. */
export function ActionView({ event: { action, verdict, effects = [] }, place }: ActionViewProps): ReactNode {
  if (!action) return null;
  if (action.kind === 'write') return <Diff changes={action.changes} place={place} offending={verdict?.target} />;
  if (action.kind === 'read' || action.kind === 'search') {
    return (
      <div className={styles.boxed}>
        {action.kind === 'search' && (
          <>
            <Code text={action.pattern} />
            <span className="muted">in</span>
          </>
        )}
        <Path path={action.path} {...place} />
        <span className="spacer" />
        <OpenInIde {...place} path={action.path} />
      </div>
    );
  }
  const folder = action.kind === 'command' && action.cwd !== place.project && action.cwd;
  return (
    <div className={styles.stack}>
      <CodeBlock text={subjectOf(action)} highlight={verdict?.excerpt} />
      {action.kind === 'tool' && action.input !== undefined && <CodeBlock text={toJson(action.input)} />}
      {(folder || effects.length > 0) && (
        <ul className={styles.effects} aria-label="Effects">
          {folder && (
            <li>
              <span>runs in</span>
              <Path path={folder} {...place} />
              <OpenInIde {...place} path={folder} />
            </li>
          )}
          {[...new Map(effects.map((effect) => [`${effect.verb} ${effect.target}`, effect]))].map(([key, effect]) => (
            <li key={key}>
              <span>{effect.verb}</span>
              <Code text={shortPath(effect.target, place)} />
              {ABSOLUTE_PATH.test(effect.target) && <OpenInIde {...place} path={effect.target} />}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

/** What the agent reported of a tool call. */
export function ToolView({ event: { tool, action } }: { event: AuditEvent }): ReactNode {
  return (
    <>
      {!action && tool?.input !== undefined && <CodeBlock text={toJson(tool.input)} />}
      {tool?.output && (
        <div className={styles.output}>
          <span className="muted">Output</span>
          <CodeBlock text={tool.output.replace(COLOURS, '').replaceAll('\r\n', '\n').trimEnd()} />
        </div>
      )}
    </>
  );
}

export function Prose({ text }: { text: string }): ReactNode {
  return (
    <p className={styles.prose}>
      <Revealed text={text.replaceAll('\r\n', '\n').trim()} />
    </p>
  );
}

export function RuleLink({ rule }: { rule: string }): ReactNode {
  return (
    <Link href={`/policy?${new URLSearchParams({ rule })}`} title="Open this rule">
      <Code text={rule} />
    </Link>
  );
}

/** A verdict's reason. It is written for the model, and so is shown as a quotation where the model got it. */
export function Reason({ event: { verdict, outcome, layer } }: { event: AuditEvent }): ReactNode {
  if (!verdict || verdict.rule === 'default') return null;
  const wasTold = outcome === 'prevented' && verdict.decision === 'deny' && layer !== 'sandbox';
  return (
    <p className={styles.prose}>
      {wasTold && <span className="muted">The agent was told: </span>}
      {verdict.reason.split(/`([^`]+)`/).map((part, index) => {
        const Part = index % 2 ? Code : Revealed;
        // biome-ignore lint/suspicious/noArrayIndexKey: a part is known only by its place
        return <Part key={index} text={part} />;
      })}
    </p>
  );
}

const STEP_ICONS: Record<string, typeof Circle> = { completed: CircleCheck, in_progress: CircleDot };

/** The text of an event that is no tool call. */
export function TextView({ event: { type, text = '', entries, info, summary } }: { event: AuditEvent }): ReactNode {
  if (entries) {
    return (
      <ol className={styles.plan}>
        {entries.map(({ text: step, status }, index) => {
          const Icon = STEP_ICONS[status] ?? Circle;
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: a step is known only by its place
            <li key={index} data-status={status}>
              <Icon role="img" aria-label={status.replace('_', ' ')} />
              {step}
            </li>
          );
        })}
      </ol>
    );
  }
  if (info) {
    const command = info.command && <Code text={info.command.join(' ')} />;
    return (
      <Facts
        facts={{
          Command: command,
          Version: info.agentVersion,
          Model: info.model,
          Mode: info.mode,
          Preset: info.preset,
        }}
      />
    );
  }
  if (type !== 'message' && type !== 'thought') return <Prose text={text || summary} />;
  return (
    <Suspense fallback={<Prose text={text} />}>
      <Markdown text={text} />
    </Suspense>
  );
}
