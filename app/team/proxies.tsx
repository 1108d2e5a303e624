import { useQuery } from '@tanstack/react-query';
import { Cable, Plug, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, type Outputs } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { formatBytes, SECOND } from '../_ui/format';
import { Empty, Loaded } from '../_ui/states';
import { type Column, Table } from '../_ui/table';
import { Revealed, Time } from '../_ui/text';
import styles from './team.module.css';

type Machine = Outputs['proxies']['list'][number];

const COLUMNS: Column<Machine>[] = [
  {
    id: 'machine',
    header: 'Person and machine',
    cell: (machine) => (
      <>
        <Revealed text={machine.person ?? 'This machine'} />{' '}
        <span className="muted">
          <Revealed text={machine.host} />
        </span>
        <div className={styles.hiddenColumns}>
          <Revealed text={machine.version} /> · policy <PolicyVersion {...machine} /> · backlog <Backlog {...machine} />
        </div>
      </>
    ),
  },
  {
    id: 'contact',
    header: 'Last contact',
    width: 140,
    cell: ({ connections, lastContact }) =>
      connections > 0 ? (
        <Badge tone="success" icon={Plug}>
          {connections > 1 ? `${connections} connected` : 'Connected'}
        </Badge>
      ) : (
        <Badge icon={Unplug}>
          <Time time={lastContact} />
        </Badge>
      ),
  },
  { id: 'version', header: 'Version', width: 110, hideBelow: 800, cell: ({ version }) => <Revealed text={version} /> },
  { id: 'policy', header: 'Policy', width: 170, hideBelow: 800, cell: PolicyVersion },
  { id: 'backlog', header: 'Backlog', width: 110, hideBelow: 800, align: 'end', cell: Backlog },
];

function PolicyVersion({ policyVersion, policyCurrent }: Machine): ReactNode {
  if (policyVersion === null) return <span className="muted">local</span>;
  return (
    <>
      version {policyVersion} {!policyCurrent && <Badge tone="warning">Behind</Badge>}
    </>
  );
}

function Backlog({ backlogBytes }: Machine): ReactNode {
  return backlogBytes > 0 ? formatBytes(backlogBytes) : <span className="muted">none</span>;
}

export function Proxies(): ReactNode {
  // A proxy may come and go without sending an event.
  const proxies = useQuery(api.proxies.list.queryOptions(undefined, { refetchInterval: 5 * SECOND }));
  const empty = (
    <Empty icon={Cable} title="No proxy has reported yet">
      This machine appears once its IDE starts a guarded agent. Another joins by running <code>acp-guard enroll</code>{' '}
      with a proxy token.
    </Empty>
  );
  return (
    <Loaded query={proxies} empty={empty}>
      {(rows) => <Table label="Proxies" columns={COLUMNS} rows={rows} rowId={({ id }) => String(id)} />}
    </Loaded>
  );
}
