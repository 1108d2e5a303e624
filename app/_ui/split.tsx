import { type CSSProperties, type PointerEvent, type ReactNode, useRef } from 'react';
import styles from './split.module.css';
import { useStored, writeStored } from './stored';

const [LEAST, MOST] = [20, 75];

interface SplitProps {
  /** The name under which the divider's place is remembered. */
  name: string;
  list: ReactNode;
  /** Without a detail the list has the whole width. In a narrow window the detail has it. */
  detail?: ReactNode;
  /** The list's share at first, in percent. */
  initial?: number;
}

export function Split({ name, list, detail, initial = 42 }: SplitProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const share = Number(useStored(`split.${name}`)) || initial;
  const resize = (next: number): void => writeStored(`split.${name}`, Math.min(MOST, Math.max(LEAST, next)).toFixed(1));
  const drag = (event: PointerEvent): void => {
    if (!frame.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { left, width } = frame.current.getBoundingClientRect();
    resize(((event.clientX - left) / width) * 100);
  };
  return (
    <div
      ref={frame}
      className={styles.split}
      data-open={Boolean(detail)}
      style={{ '--share': `${share}%` } as CSSProperties}
    >
      <div className={styles.list}>{list}</div>
      {detail && (
        <>
          {/* biome-ignore lint/a11y/useSemanticElements: an <hr> cannot be a window splitter */}
          <div
            role="separator"
            tabIndex={0}
            aria-label="Resize the panes"
            aria-orientation="vertical"
            aria-valuenow={Math.round(share)}
            aria-valuemin={LEAST}
            aria-valuemax={MOST}
            className={styles.divider}
            onPointerDown={(event) => {
              event.preventDefault();
              event.currentTarget.setPointerCapture(event.pointerId);
            }}
            onPointerMove={drag}
            onDoubleClick={() => resize(initial)}
            onKeyDown={({ key }) => {
              if (key === 'ArrowLeft' || key === 'ArrowRight') resize(share + (key === 'ArrowLeft' ? -2 : 2));
            }}
          />
          <div className={styles.detail}>{detail}</div>
        </>
      )}
    </div>
  );
}
