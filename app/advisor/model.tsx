import { useQuery } from '@tanstack/react-query';
import { Settings2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { needsKey, PROVIDER_DEFAULTS, type ProviderName, serviceOf } from '../../proxy/advisor/service';
import type { AdvisorSettings } from '../../proxy/advisor/settings';
import { api } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { Button } from '../_ui/button';
import { formatNumber } from '../_ui/format';
import { Facts, Section } from '../_ui/frame';
import { Code } from '../_ui/text';
import { ABOVE_THRESHOLD, ON_FAILURE, SetupDialog } from './setup-dialog';
import { type Setup, useView } from './state';

function ModelFacts({ settings }: { settings: AdvisorSettings & { provider: ProviderName } }): ReactNode {
  const service = serviceOf(settings);
  const source = useQuery(api.advisor.keySource.queryOptions(settings)).data;
  const missing = needsKey(service) ? <Badge tone="warning">None on this machine</Badge> : 'None';
  return (
    <Facts
      facts={{
        Provider: PROVIDER_DEFAULTS[service.provider].title,
        Model: service.model,
        Address: new URL(service.url).host,
        Key: source === null ? missing : source === 'stored' ? 'Stored' : source && <Code text={source} />,
        Deadline: `${formatNumber(settings.timeoutMs)} ms`,
        [`Above ${settings.threshold}%`]: ABOVE_THRESHOLD[settings.aboveThreshold],
        'If it fails': ON_FAILURE[settings.onFailure],
      }}
    />
  );
}

export function Model({ setup }: { setup: Setup }): ReactNode {
  const [view, setView] = useView();
  const { provider } = setup.settings;
  const open = setup.isAdmin && (
    <Button variant={provider ? 'default' : 'primary'} icon={Settings2} onClick={() => setView({ setup: true })}>
      Set up…
    </Button>
  );
  return (
    <Section title="Model" actions={open}>
      {provider ? (
        <ModelFacts settings={{ ...setup.settings, provider }} />
      ) : (
        <p className="muted">
          Rules know only what was written down. A model can rate the commands that they pass, by how likely each is to
          destroy data. It is off until you set it up, since it sends commands elsewhere.
        </p>
      )}
      {view.setup && setup.isAdmin && <SetupDialog setup={setup} onClose={() => setView({ setup: null })} />}
    </Section>
  );
}
