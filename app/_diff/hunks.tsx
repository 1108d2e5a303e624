import { processFile, registerCustomCSSVariableTheme } from '@pierre/diffs';
import { FileDiff as Viewer } from '@pierre/diffs/react';
import { FILE_HEADERS_ONLY, formatPatch } from 'diff';
import { type ReactNode, useMemo } from 'react';
import styles from './diff.module.css';
import { languageOf } from './languages';
import { hunksOf } from './patch';
import type { Shown } from './shown';

// Its colours are variables, which diff.module.css sets for both themes.
registerCustomCSSVariableTheme('acp-guard', {});

/** Highlighting more than this would hold the page up. */
const MOST_HIGHLIGHTED = 60_000;

const SHADOW_STYLES = `
  [data-separator-content], [data-expand-button] { color: var(--muted); font-size: 12px; }
  [data-expand-button]:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
  [data-code] { padding-block: 0; }
`;

/** The viewer's buttons that unfold context come without a name, and the keyboard cannot reach them. */
function equipButtons(viewer: HTMLElement): void {
  for (const button of viewer.shadowRoot?.querySelectorAll<HTMLElement>('[data-expand-button]') ?? []) {
    button.tabIndex = 0;
    button.ariaLabel = 'Show unchanged lines';
    button.onkeydown = ({ key }) => {
      if (key === 'Enter') button.click();
    };
  }
}

export default function Hunks({
  path,
  shown,
  layout,
}: {
  path: string;
  shown: Shown;
  layout: 'split' | 'unified';
}): ReactNode {
  const fileDiff = useMemo(() => {
    const { before = '', after = '', patch } = shown;
    const name = 'file';
    const headers = { oldFileName: name, newFileName: name, oldHeader: undefined, newHeader: undefined };
    // With both whole files at hand, the viewer can unfold the context.
    const files = patch ? {} : { oldFile: { name, contents: before }, newFile: { name, contents: after } };
    const parsed = processFile(formatPatch({ ...headers, hunks: hunksOf(shown) }, FILE_HEADERS_ONLY), files);
    const size = Math.max(before.length, after.length, patch?.length ?? 0);
    return parsed && { ...parsed, lang: size > MOST_HIGHLIGHTED ? 'text' : languageOf(path) };
  }, [path, shown]);
  if (!fileDiff) return null;
  return (
    <Viewer
      className={styles.hunks}
      fileDiff={fileDiff}
      options={{
        theme: 'acp-guard',
        diffStyle: layout,
        diffIndicators: 'classic',
        lineDiffType: 'word-alt',
        hunkSeparators: 'line-info-basic',
        overflow: 'wrap',
        disableFileHeader: true,
        unsafeCSS: SHADOW_STYLES,
        onPostRender: equipButtons,
      }}
    />
  );
}
