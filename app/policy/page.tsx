'use client';

import { useQuery } from '@tanstack/react-query';
import { Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { Button } from '../_ui/button';
import { Page } from '../_ui/frame';
import { Banner, Loaded } from '../_ui/states';
import { Tabs } from '../_ui/tabs';
import { AllowLists } from './allow-lists';
import { PolicyContext, usePolicyView } from './editor';
import { Exceptions } from './exceptions';
import { History } from './history';
import { OwnRules } from './own-rules';
import { PolicyFile } from './policy-file';
import { Preset } from './preset';
import { Rules } from './rules';
import { Trial } from './trial';
import { usePolicyUrl } from './view';

const PANELS = {
  rules: Rules,
  paths: OwnRules,
  exceptions: Exceptions,
  lists: AllowLists,
  history: History,
  file: PolicyFile,
};

export default function PolicyPage(): ReactNode {
  const query = useQuery(api.policy.get.queryOptions());
  return (
    <PolicyContext value={query.data ?? null}>
      <Page title="Policy" toolbar={query.data && <Preset />}>
        <Loaded query={query}>{() => <Content />}</Loaded>
      </Page>
    </PolicyContext>
  );
}

function Content(): ReactNode {
  const { policy, team, mayEdit, fault } = usePolicyView();
  const [{ tab }, setUrl] = usePolicyUrl();
  const Panel = PANELS[tab];
  const tabs = [
    { value: 'rules', label: 'Rules' },
    { value: 'paths', label: 'Custom rules', count: policy.paths.length + policy.commands.length || undefined },
    { value: 'exceptions', label: 'Exceptions', count: policy.exceptions.length || undefined },
    { value: 'lists', label: 'Allow-lists' },
    { value: 'history', label: 'History' },
    { value: 'file', label: 'File' },
  ] as const;
  return (
    <>
      {team && (
        <Banner flush icon={Users}>
          This machine is enrolled with a team, and the team’s policy rules. Change it on the team’s server.
        </Banner>
      )}
      {!team && !mayEdit && (
        <Banner flush tone="neutral">
          You can read the policy and try it. Only an admin can change it.
        </Banner>
      )}
      {fault && (
        <Banner
          flush
          tone="danger"
          actions={tab !== 'file' && <Button onClick={() => setUrl({ tab: 'file' })}>Open the file</Button>}
        >
          {fault.message} Running agents keep the last good policy, shown here. New ones on this machine do not start.
        </Banner>
      )}
      <Trial />
      <Tabs label="Parts of the policy" tabs={tabs} value={tab} onChange={(tab) => setUrl({ tab })}>
        <Panel />
      </Tabs>
    </>
  );
}
