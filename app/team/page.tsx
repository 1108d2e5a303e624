'use client';
import { useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { Button } from '../_ui/button';
import { Page, Scroll } from '../_ui/frame';
import { Loaded } from '../_ui/states';
import { useIsAdmin } from '../_ui/status';
import { Tabs } from '../_ui/tabs';
import { Exports } from './exports';
import { Invite, ROLE_NAMES } from './invite';
import { Proxies } from './proxies';
import { Retention } from './retention';
import styles from './team.module.css';
import { Tokens } from './tokens';

const TABS = [
  { value: 'proxies', label: 'Proxies' },
  { value: 'tokens', label: 'Tokens' },
  { value: 'settings', label: 'Settings' },
] as const;

const VIEW = {
  tab: parseAsStringLiteral(TABS.map(({ value }) => value)).withDefault('proxies'),
  /** The role of the token that is being made. */
  invite: parseAsStringLiteral(ROLE_NAMES),
};

export default function TeamPage(): ReactNode {
  const [{ tab, invite }, setView] = useQueryStates(VIEW);
  const status = useQuery(api.server.status.queryOptions());
  const isAdmin = useIsAdmin();
  const toolbar = isAdmin && (
    <>
      <span className="spacer" />
      <Button variant="primary" icon={Plus} onClick={() => setView({ tab: 'tokens', invite: 'proxy' })}>
        New token…
      </Button>
    </>
  );

  return (
    <Page title="Team" toolbar={toolbar}>
      <Loaded query={status}>
        {({ address, retentionDays }) =>
          isAdmin ? (
            <Tabs label="Team" tabs={TABS} value={tab} onChange={(next) => setView({ tab: next })}>
              {tab === 'proxies' && <Proxies />}
              {tab === 'tokens' && <Tokens />}
              {tab === 'settings' && (
                <div className={styles.settings}>
                  <Retention key={retentionDays} saved={retentionDays} />
                  <Exports />
                </div>
              )}
              {invite && <Invite address={address} role={invite} onRole={(role) => setView({ invite: role })} />}
            </Tabs>
          ) : (
            <Scroll>
              <Proxies />
            </Scroll>
          )
        }
      </Loaded>
    </Page>
  );
}
