import type { ReactNode } from 'react';

export function Logo({ size }: { size: number }): ReactNode {
  // biome-ignore lint/performance/noImgElement: a static export has no image optimiser
  return <img src="/icon.svg" alt="" width={size} height={size} />;
}
