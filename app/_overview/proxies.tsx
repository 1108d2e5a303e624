import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { Section } from '../_ui/frame';
import { Link } from '../_ui/link';
import { searchHref } from '../_ui/links';
import { Loaded } from '../_ui/states';
import { termOf } from '../events/terms';
import styles from './overview.module.css';

const SHOWN = 6;

export function ConnectedProxies(): ReactNode {
  const proxies = useQuery(
    api.proxies.list.queryOptions(undefined, { select: (all) => all.filter(({ connections }) => connections > 0) }),
  );
  const none = <p className={`${styles.padded} muted`}>None now. One connects when an IDE starts a guarded agent.</p>;
  return (
    <Section card title="Connected proxies" className={styles.ranking} actions={<Link href="/team">All machines</Link>}>
      <Loaded query={proxies} empty={none}>
        {(machines) => (
          <ol>
            {machines.slice(0, SHOWN).map(({ id, person, host, connections }) => (
              <li key={id}>
                <Link href={searchHref(termOf('host', host))}>
                  <span className="truncate spacer">
                    {person ?? 'This machine'} <span className="muted">{host}</span>
                  </span>
                  <Badge tone="success">{connections} connected</Badge>
                </Link>
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </Section>
  );
}
