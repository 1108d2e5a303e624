'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FlaskConical, Power, PowerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { STAND_IN_MODEL } from '../../proxy/advisor/service';
import { api } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { Select } from '../_ui/form';
import { Page } from '../_ui/frame';
import { Loaded } from '../_ui/states';
import { useIsAdmin } from '../_ui/status';
import styles from './advisor.module.css';
import { ThresholdChanges } from './changes';
import { Health } from './health';
import { Model } from './model';
import { useView } from './state';
import { Threshold } from './threshold';
import { TryCommand } from './try-command';

const ALL_MODELS = '*';

export default function AdvisorPage(): ReactNode {
  const [{ model }, setView] = useView();
  const policy = useQuery(api.policy.get.queryOptions());
  const scores = useQuery(
    api.advisor.scores.queryOptions({ model: model ?? undefined }, { placeholderData: keepPreviousData }),
  );
  const isAdmin = useIsAdmin();
  const models = scores.data?.models ?? [];
  const isOn = Boolean(policy.data?.policy.advisor.provider);

  const toolbar = (
    <>
      {policy.data && (
        <Badge tone={isOn ? 'success' : 'neutral'} icon={isOn ? Power : PowerOff}>
          {isOn ? 'On' : 'Off'}
        </Badge>
      )}
      {models.includes(STAND_IN_MODEL) && (model ?? STAND_IN_MODEL) === STAND_IN_MODEL && (
        <Badge tone="info" icon={FlaskConical}>
          Sample scores from a stand-in model
        </Badge>
      )}
      <span className="spacer" />
      {/* Two models' scores are not comparable, so each deserves its own threshold. */}
      {(models.length > 1 || model) && (
        <Select
          label="Scores of"
          value={model ?? ALL_MODELS}
          options={[
            { value: ALL_MODELS, label: 'All models' },
            ...models.map((name) => ({ value: name, label: name })),
          ]}
          onChange={(name) => setView({ model: name === ALL_MODELS ? null : name, command: null })}
        />
      )}
    </>
  );

  return (
    <Page title="Advisor" toolbar={toolbar}>
      <Loaded query={policy}>
        {({ policy: { advisor: settings }, version, team }) => {
          const setup = { settings, version, isAdmin, mayEdit: isAdmin && !team };
          return (
            <div className={styles.page}>
              <div className={styles.main}>
                <Loaded query={scores}>{(data) => <Threshold scores={data} setup={setup} />}</Loaded>
              </div>
              <aside className={styles.side} aria-label="The model">
                <Model setup={setup} />
                {isAdmin && isOn && <TryCommand saved={settings.threshold} />}
                <Health />
                <ThresholdChanges />
              </aside>
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
