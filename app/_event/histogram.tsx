import { type PointerEvent, type ReactNode, useState } from 'react';
import type { Tone } from '../_ui/badge';
import { formatCount, formatNumber } from '../_ui/format';
import { useWidth } from '../_ui/width';
import styles from './histogram.module.css';
import { momentOf, ticksOf } from './ticks';

export interface Series {
  label: string;
  tone: Tone;
  /** One for each bucket. */
  counts: number[];
}

interface HistogramProps {
  /** When the first bucket starts, and how long each lasts. */
  from: number;
  step: number;
  /** From the bottom of a bar to its top. */
  series: Series[];
  /** The least height of the bars. They fill more if there is room. */
  height: number;
  /** A range was dragged over, or a bar clicked. */
  onRange: (from: number, to: number) => void;
}

const LABEL_WIDTH = 96;

export function Histogram({ from, step, series, height, onRange }: HistogramProps): ReactNode {
  const [frame, width] = useWidth();
  const [hovered, setHovered] = useState<number>();
  const [anchor, setAnchor] = useState<number>();
  const totals = (series[0]?.counts ?? []).map((_, at) =>
    series.reduce((sum, { counts }) => sum + (counts[at] ?? 0), 0),
  );
  const highest = Math.max(1, ...totals);
  const timeOf = (bucket: number): number => from + bucket * step;
  const percent = (buckets: number): string => `${(100 * buckets) / totals.length}%`;
  // The last label needs room before the edge.
  const ticks = ticksOf(from, timeOf(totals.length), width / LABEL_WIDTH).filter(
    ({ time }) => time < timeOf(totals.length * (1 - 56 / width)),
  );

  const bucketAt = ({ clientX, currentTarget }: PointerEvent): number => {
    const box = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(totals.length - 1, Math.floor(((clientX - box.left) / box.width) * totals.length)));
  };
  const [first, last] = [Math.min(anchor ?? hovered ?? 0, hovered ?? 0), Math.max(anchor ?? 0, hovered ?? 0)];

  return (
    <div ref={frame} className={styles.histogram}>
      <span className={styles.highest}>{totals.length > 0 && formatCount(highest)}</span>
      <div
        className={styles.bars}
        style={{ minHeight: height }}
        role="img"
        aria-label="Events over time. Drag to choose a range."
        onPointerMove={(event) => setHovered(bucketAt(event))}
        onPointerLeave={() => setHovered(undefined)}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setAnchor(bucketAt(event));
          setHovered(bucketAt(event));
        }}
        onPointerCancel={() => setAnchor(undefined)}
        onPointerUp={() => {
          if (anchor !== undefined) onRange(timeOf(first), timeOf(last + 1));
          setAnchor(undefined);
        }}
      >
        {totals.map((total, at) => (
          <div key={timeOf(at)} className={styles.bar}>
            {total > 0 &&
              series.map(({ label, tone, counts }) =>
                counts[at] ? (
                  <i key={label} data-tone={tone} style={{ flexBasis: `${(100 * counts[at]) / highest}%` }} />
                ) : null,
              )}
          </div>
        ))}
        {hovered !== undefined && (
          <>
            <div
              className={styles.range}
              data-dragging={anchor !== undefined}
              style={{ left: percent(first), width: percent(last - first + 1) }}
            />
            <div
              className={styles.readout}
              style={
                hovered < totals.length / 2 ? { left: percent(last + 1) } : { right: percent(totals.length - first) }
              }
            >
              <strong>
                {momentOf(timeOf(first), step)} – {momentOf(timeOf(last + 1), step)}
              </strong>
              {series.toReversed().map(({ label, tone, counts }) => {
                const count = counts.slice(first, last + 1).reduce((sum, each) => sum + each, 0);
                return count > 0 && <Swatch key={label} tone={tone} label={label} count={count} />;
              })}
            </div>
          </>
        )}
      </div>
      <div className={styles.axis} aria-hidden>
        {ticks.map(({ time, label }) => (
          <span key={time} style={{ left: percent((time - from) / step) }}>
            {label}
          </span>
        ))}
      </div>
    </div>
  );
}

export function Swatch({ tone, label, count }: { tone: Tone; label: string; count?: number }): ReactNode {
  return (
    <span className={styles.swatch} data-tone={tone}>
      {label}
      {count !== undefined && <span className="muted">{formatNumber(count)}</span>}
    </span>
  );
}
