import { useQuery } from '@tanstack/react-query';
import { Check, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { SECOND } from '../_ui/format';
import { Facts, Section } from '../_ui/frame';
import { Loaded } from '../_ui/states';
import { Revealed, Time } from '../_ui/text';

const EXPORTS = [
  {
    id: 'otlp',
    title: 'OTLP export',
    purpose: 'Sends security events to an OpenTelemetry collector, and catches up after an outage.',
    variable: 'ACP_GUARD_OTLP_URL',
  },
  {
    id: 'webhook',
    title: 'Webhook',
    purpose: 'Announces each new incident, in a form that Slack accepts.',
    variable: 'ACP_GUARD_WEBHOOK_URL',
  },
] as const;

export function Exports(): ReactNode {
  const query = useQuery(api.proxies.exports.queryOptions(undefined, { refetchInterval: 5 * SECOND }));
  return (
    <Loaded query={query}>
      {(exports) =>
        EXPORTS.map(({ id, title, purpose, variable }) => {
          const state = exports[id];
          const working = (
            <Badge tone={state?.fault ? 'warning' : 'success'} icon={state?.fault ? TriangleAlert : Check}>
              {state?.fault ? 'Failing' : 'On'}
            </Badge>
          );
          return (
            <Section key={id} title={title}>
              <p className="muted">
                {purpose} It is set by <code>{variable}</code> in the server's environment.
              </p>
              <Facts
                facts={{
                  State: state ? working : <Badge>Off</Badge>,
                  'Sends to': state?.host,
                  'Last delivery': state && (state.lastSuccess ? <Time time={state.lastSuccess} /> : 'None yet'),
                  Fault: state?.fault && <Revealed text={state.fault} />,
                }}
              />
            </Section>
          );
        })
      }
    </Loaded>
  );
}
