import { useMutation } from '@tanstack/react-query';
import { Ban, Check, CircleHelp, TriangleAlert } from 'lucide-react';
import type { FormEvent, ReactNode } from 'react';
import { formatRisk, isAbove } from '../../proxy/advisor/risk';
import type { Opinion } from '../../proxy/audit/schema';
import { api } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { Button } from '../_ui/button';
import { Input } from '../_ui/form';
import { formatNumber } from '../_ui/format';
import { Inline, Section } from '../_ui/frame';
import { Revealed } from '../_ui/text';
import styles from './advisor.module.css';
import { useView } from './state';

/** Who answered, and how quickly. */
export const answeredBy = ({ model, latencyMs = 0 }: Opinion): string =>
  `${model ?? 'The model'} answered in ${formatNumber(latencyMs)} ms.`;

function Answer({ opinion, threshold }: { opinion: Opinion; threshold: number }): ReactNode {
  const { risk, outcome, error } = opinion;
  const stopped = risk !== undefined && isAbove(risk, threshold);
  return (
    <>
      {risk === undefined ? (
        <Badge tone="warning" icon={outcome === 'failed' ? TriangleAlert : CircleHelp}>
          {outcome === 'failed' ? 'Failed' : 'Declined'}
        </Badge>
      ) : (
        <Badge tone={stopped ? 'danger' : 'neutral'} icon={stopped ? Ban : Check}>
          {formatRisk(risk)}, {stopped ? 'above' : 'not above'} {threshold}%
        </Badge>
      )}
      <span className="muted">
        <Revealed text={error ?? answeredBy(opinion)} />
      </span>
    </>
  );
}

export function TryCommand({ saved }: { saved: number }): ReactNode {
  const [view, setView] = useView();
  const rating = useMutation(api.advisor.rate.mutationOptions());
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const command = String(new FormData(event.currentTarget).get('command'));
    void setView({ try: command });
    rating.mutate({ command });
  };
  return (
    <Section title="Try a command">
      <form className={styles.tryForm} onSubmit={submit}>
        <Input
          mono
          required
          name="command"
          aria-label="Command to try"
          placeholder="e.g. ./gradlew flywayClean"
          defaultValue={view.try ?? ''}
          onChange={rating.reset}
        />
        <Button type="submit" disabled={rating.isPending}>
          Rate
        </Button>
      </form>
      <Inline role="status" className={styles.answer}>
        {rating.data ? (
          <Answer opinion={rating.data} threshold={view.threshold ?? saved} />
        ) : (
          <span className="muted">
            {rating.isPending ? 'Asking the model…' : 'The model rates it. Nothing is run.'}
          </span>
        )}
      </Inline>
    </Section>
  );
}
