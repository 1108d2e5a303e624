import {
  CirclePlay,
  CircleStop,
  FileText,
  Globe,
  Info,
  Lightbulb,
  ListChecks,
  type LucideIcon,
  MessageSquare,
  Network,
  Pencil,
  Search,
  Settings2,
  SquareTerminal,
  TriangleAlert,
  User,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { AuditEvent } from '../../db/event';
import { Path, Revealed } from '../_ui/text';
import styles from './event.module.css';

/** What a list's row and a whole event have in common. */
export type Summarised = Pick<AuditEvent, 'type' | 'summary'> & {
  [Key in 'kind' | 'level']?: AuditEvent[Key] | null;
};

const ICONS: Record<Exclude<AuditEvent['type'], 'action'> | NonNullable<AuditEvent['kind']>, LucideIcon> = {
  command: SquareTerminal,
  read: FileText,
  write: Pencil,
  search: Search,
  fetch: Globe,
  connect: Network,
  tool: Wrench,
  setting: Settings2,
  prompt: User,
  message: MessageSquare,
  thought: Lightbulb,
  plan: ListChecks,
  notice: Info,
  'session-start': CirclePlay,
  'session-end': CircleStop,
};

/** An event in one line: its kind's icon and its summary, with a file's path counted from the project. */
export function EventLine({ event, project }: { event: Summarised; project?: string | null }): ReactNode {
  const { type, kind, level, summary } = event;
  const isOneFile = kind === 'read' || (kind === 'write' && !/, | → /.test(summary));
  const name = type === 'action' ? (kind ?? 'tool') : type;
  const Icon = level === 'warning' ? TriangleAlert : ICONS[name];
  const Text = type === 'action' ? 'code' : 'span';
  return (
    <span className={styles.line} data-type={type} data-tone={level === 'warning' ? 'warning' : 'neutral'}>
      <Icon role="img" aria-label={name} />
      {isOneFile ? (
        <Path path={summary} project={project} />
      ) : (
        <Text className="truncate">
          <Revealed text={textOf(event, project)} />
        </Text>
      )}
    </span>
  );
}

function textOf({ type, kind, summary }: Summarised, project?: string | null): string {
  // Markdown's marks are only noise in a line.
  if (type === 'message' || type === 'thought') return summary.replace(/\*\*|`/g, '');
  if (!project || (kind !== 'write' && kind !== 'search')) return summary;
  return ` ${summary}`.replaceAll(` ${project}/`, ' ').replaceAll(` ${project}\\`, ' ').slice(1);
}
