'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { PeriodSelect } from './_event/activity';
import { agentLabel } from './_event/words';
import { Attention } from './_overview/attention';
import styles from './_overview/overview.module.css';
import { ConnectedProxies } from './_overview/proxies';
import { Ranking } from './_overview/ranking';
import { Verdicts } from './_overview/verdicts';
import { OrWelcome } from './_overview/welcome';
import { api } from './_ui/api';
import { baseName } from './_ui/format';
import { Page, Scroll } from './_ui/frame';
import { Loaded } from './_ui/states';
import { useStatus } from './_ui/status';
import { Code } from './_ui/text';
import { OpenIncidents } from './incidents/open-incidents';

export default function Overview(): ReactNode {
  const [period, setPeriod] = useQueryState('since', parseAsString.withDefault('7d'));
  const since = period === 'all' ? undefined : period;
  const overview = useQuery(api.overview.get.queryOptions({ since }, { placeholderData: keepPreviousData }));
  const isEmpty = useStatus()?.empty;
  const toolbar = !isEmpty && (
    <>
      <span className="spacer" />
      <PeriodSelect value={period} onChange={setPeriod} />
    </>
  );
  return (
    <Page title="Overview" toolbar={toolbar}>
      <OrWelcome>
        <Loaded query={overview}>
          {(data) => (
            <Scroll>
              <div className={styles.overview}>
                <Attention overview={data} />
                <OpenIncidents limit={5} className={styles.half} />
                <Verdicts overview={data} />
                <Ranking
                  title="Top rules"
                  unit="Objections"
                  entries={data.rules}
                  name={(rule) => <Code text={rule} />}
                />
                <Ranking title="Agents" unit="Events" entries={data.agents} name={agentLabel} />
                <Ranking title="Projects" unit="Events" entries={data.projects} name={baseName} />
                <ConnectedProxies />
              </div>
            </Scroll>
          )}
        </Loaded>
      </OrWelcome>
    </Page>
  );
}
