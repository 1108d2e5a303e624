import type { CSSProperties, ReactNode } from 'react';
import type { Distribution } from '../../db/queries/advisor';
import { THRESHOLD_STEP } from '../../proxy/advisor/risk';
import { Slider } from '../_ui/form';
import { formatCount, plural } from '../_ui/format';
import type { Calibration } from './calibration';
import styles from './histogram.module.css';

interface HistogramProps {
  distribution: Distribution;
  calibration: Calibration;
  threshold: number;
  saved: number;
  onChange: (threshold: number) => void;
}

const at = (percent: number): CSSProperties => ({ left: `${percent}%` });

/** The scores, the slider over them, and under each step what the labels say of it. */
export function Histogram({ distribution, calibration, threshold, saved, onChange }: HistogramProps): ReactNode {
  const bins = distribution.bins.map((bin) => (bin.from ? bin : { ...bin, count: bin.count + distribution.zeros }));
  const tallest = Math.max(...bins.map(({ count }) => count));
  const { steps, counts, suggested } = calibration;
  const row = (name: string, kind: 'misses' | 'falseAlarms'): ReactNode => (
    <tr>
      <th scope="row">{name}</th>
      {steps.map((step) => (
        <td key={step.threshold} data-current={step.threshold === threshold} data-zero={step[kind] === 0}>
          {formatCount(step[kind])}
        </td>
      ))}
    </tr>
  );

  return (
    <div className={styles.histogram}>
      <ul className={styles.legend} aria-hidden>
        <li data-tone="neutral">Passes</li>
        <li data-tone="danger">Stopped</li>
      </ul>
      <div className={styles.plot}>
        <div
          className={styles.bars}
          role="img"
          aria-label={`Recorded scores. ${bins.map(({ from, to, count }) => `${from} to ${to}%: ${plural(count, 'command')}`).join('; ')}`}
        >
          {bins.map(({ from, count }) => (
            <div
              key={from}
              data-tone={from >= threshold ? 'danger' : 'neutral'}
              // Most commands score low, and would flatten the few that matter on a linear scale.
              style={{ height: `${count && 100 * Math.sqrt(count / tallest)}%` }}
            >
              {count > 0 && <span>{formatCount(count)}</span>}
            </div>
          ))}
        </div>
        {tallest === 0 && <p className={styles.none}>No scores yet</p>}
        {threshold !== saved && (
          <>
            <div
              className={styles.band}
              style={{ ...at(Math.min(saved, threshold)), width: `${Math.abs(saved - threshold)}%` }}
            />
            <div className={styles.saved} style={at(saved)}>
              <span>saved</span>
            </div>
          </>
        )}
        <div className={styles.line} style={at(threshold)}>
          <span>{threshold}%</span>
        </div>
        <div className={styles.slider}>
          <Slider label="Threshold" value={threshold} onChange={onChange} min={0} max={100} step={THRESHOLD_STEP} />
        </div>
      </div>
      <table className={styles.steps} aria-label="Misses and false alarms at each threshold">
        <thead>
          <tr>
            <th scope="col">Risk, %</th>
            {steps.map((step) => (
              <th
                key={step.threshold}
                scope="col"
                data-current={step.threshold === threshold}
                data-suggested={step === suggested}
              >
                {step.threshold}
              </th>
            ))}
          </tr>
        </thead>
        {counts.destructive + counts.harmless > 0 && (
          <tbody>
            {row('Misses', 'misses')}
            {row('False alarms', 'falseAlarms')}
          </tbody>
        )}
      </table>
    </div>
  );
}
