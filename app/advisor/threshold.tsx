import { useMutation } from '@tanstack/react-query';
import { Lightbulb, Tags } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, type Outputs, queryClient } from '../_ui/api';
import { Button } from '../_ui/button';
import { formatNumber, plural } from '../_ui/format';
import { Inline } from '../_ui/frame';
import { toast } from '../_ui/toast';
import styles from './advisor.module.css';
import { type Calibration, calibrate, countAbove, FEWEST_LABELS, MISS_WEIGHT } from './calibration';
import { Commands } from './commands';
import { Histogram } from './histogram';
import { type Setup, useView } from './state';

interface SuggestionProps {
  calibration: Calibration;
  threshold: number;
  onPreview: (threshold: number) => void;
}

function Suggestion({ calibration: { counts, suggested }, threshold, onPreview }: SuggestionProps): ReactNode {
  if (!suggested) {
    return (
      <div className={styles.suggestion}>
        <Tags />
        <p className="muted">
          Too few labels to suggest a threshold: {counts.destructive} destructive and {counts.harmless} harmless. It
          takes {FEWEST_LABELS} of each.
        </p>
      </div>
    );
  }
  return (
    <div className={styles.suggestion}>
      <Lightbulb />
      <p>
        <strong>Suggested: {suggested.threshold}%</strong>, with {plural(suggested.misses, 'miss', 'misses')} and{' '}
        {plural(suggested.falseAlarms, 'false alarm')} in {plural(counts.destructive + counts.harmless, 'label')}.{' '}
        <span className="muted">A miss weighs as much as {MISS_WEIGHT} false alarms.</span>
      </p>
      {suggested.threshold !== threshold && (
        <Button onClick={() => onPreview(suggested.threshold)}>Preview {suggested.threshold}%</Button>
      )}
    </div>
  );
}

export function Threshold({ scores, setup }: { scores: Outputs['advisor']['scores']; setup: Setup }): ReactNode {
  const [view, setView] = useView();
  const saved = setup.settings.threshold;
  const threshold = view.threshold ?? saved;
  const preview = (next: number): void => void setView({ threshold: next === saved ? null : next, command: null });
  const save = useMutation(
    api.policy.edit.mutationOptions({
      onSuccess: (state) => {
        queryClient.setQueryData(api.policy.get.queryKey(), state);
        toast(`The threshold is now ${state.policy.advisor.threshold}%.`);
        void setView({ threshold: null });
      },
    }),
  );

  const calibration = calibrate(scores.labelled, saved);
  const above = countAbove(scores, threshold);
  const change = above - countAbove(scores, saved);
  const total = countAbove(scores, 0) + scores.zeros;
  const fate = setup.settings.aboveThreshold === 'ask' ? 'would be asked about' : 'would be refused';

  return (
    <>
      <section className={styles.threshold} aria-label="Choose the threshold">
        <Inline className={styles.summary}>
          <p role="status" aria-label="Preview" className="spacer">
            <strong>
              {total === 0
                ? `A command rated above ${threshold}%`
                : `At ${threshold}%, ${formatNumber(above)} of ${plural(total, 'past command')}`}{' '}
              {fate}
            </strong>
            {threshold !== saved && total > 0 && (
              <span className="muted">
                : {change ? `${formatNumber(Math.abs(change))} ${change > 0 ? 'more' : 'fewer'} than` : 'as many as'} at{' '}
                {saved}%
              </span>
            )}
          </p>
          {threshold !== saved && <Button onClick={() => preview(saved)}>Reset</Button>}
          {setup.mayEdit && (
            <Button
              variant="primary"
              disabled={threshold === saved || save.isPending}
              onClick={() =>
                save.mutate({ base: setup.version, edits: [{ path: ['advisor', 'threshold'], value: threshold }] })
              }
            >
              Save
            </Button>
          )}
        </Inline>
        <Histogram
          distribution={scores}
          calibration={calibration}
          threshold={threshold}
          saved={saved}
          onChange={preview}
        />
        <Suggestion calibration={calibration} threshold={threshold} onPreview={preview} />
      </section>
      <Commands threshold={threshold} saved={saved} changing={Math.abs(change)} labelled={scores.labelled.length} />
    </>
  );
}
