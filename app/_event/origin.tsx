import { AppWindow, Bot, Clock, Folder, type LucideIcon, User } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionInfo } from '../../proxy/audit/schema';
import { Badge } from '../_ui/badge';
import { baseName, formatDateTime } from '../_ui/format';
import { useStatus } from '../_ui/status';
import styles from './event.module.css';
import { agentLabel } from './words';

const SOURCES: Record<string, string> = { sample: 'Sample', import: 'Imported', exec: 'exec' };

export function SourceBadge({ source }: { source?: string | null }): ReactNode {
  // In the demo all is sample data, as the status bar says.
  const isDemo = useStatus()?.demo;
  if (isDemo && source === 'sample') return null;
  return source && SOURCES[source] && <Badge>{SOURCES[source]}</Badge>;
}

/** Who worked where, with what and when, in one line. */
export function Origin({ info, time }: { info: SessionInfo; time: number }): ReactNode {
  const parts: [string, LucideIcon, string?, string?][] = [
    ['Person', User, info.person, info.host],
    ['Project', Folder, info.project && baseName(info.project), info.project],
    ['Agent', Bot, info.agent && agentLabel(info.agent), info.model],
    ['IDE', AppWindow, info.ide],
    ['Time', Clock, formatDateTime(time)],
  ];
  return (
    <div className={styles.origin}>
      {parts.map(
        ([name, Icon, text, more]) =>
          text && (
            <span key={name} title={more}>
              <Icon role="img" aria-label={name} />
              <span className="truncate">{text}</span>
            </span>
          ),
      )}
      <SourceBadge source={info.source} />
    </div>
  );
}
