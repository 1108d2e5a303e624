import { Columns2, Copy, Download, Rows2 } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { FileDiff } from '../../proxy/audit/schema';
import { OpenInIde } from '../_ide/open-in-ide';
import { IconButton } from '../_ui/button';
import { download } from '../_ui/download';
import { baseName, type Place, plural } from '../_ui/format';
import { copyText } from '../_ui/text';
import { toast } from '../_ui/toast';
import { useWidth } from '../_ui/width';
import styles from './diff.module.css';
import { FileChange } from './file';
import { firstChangedLine } from './shown';

/** Narrower than this, two columns of code wrap too much to be the default. */
const SIDE_BY_SIDE_WIDTH = 900;

interface DiffProps {
  changes: FileDiff[];
  place: Place;
  /** The path that the verdict is about. Its file is shown first. */
  offending?: string;
}

export function Diff({ changes, place, offending }: DiffProps): ReactNode {
  const [frame, width] = useWidth();
  const [chosen, choose] = useQueryState('diff', parseAsStringLiteral(['split', 'unified']));
  const layout = chosen ?? (width >= SIDE_BY_SIDE_WIDTH ? 'split' : 'unified');

  const withPatch = (deliver: (text: string) => unknown) => async (): Promise<void> => {
    const { text, missing } = (await import('./patch')).patchOf(changes, place.project);
    if (text) await deliver(text);
    if (missing > 0) {
      const what = text ? `The patch leaves out ${plural(missing, 'file')}` : 'There is no patch';
      toast(`${what}: secret, binary or oversized content is not recorded.`, 'danger');
    } else if (!text) toast('There is no patch: nothing changes.');
  };
  const copy = async (text: string): Promise<void> => {
    if (await copyText(text)) toast('Patch copied. Run "git apply" on it in the project.');
  };
  const name = `${baseName(changes[0]?.path ?? '').replace(/^\.+/, '')}.patch`;

  const tools = changes.some((change) => !change.omitted || change.patch) && (
    <>
      <IconButton
        icon={Columns2}
        label="Side by side"
        aria-pressed={layout === 'split'}
        onClick={() => choose('split')}
      />
      <IconButton icon={Rows2} label="Unified" aria-pressed={layout === 'unified'} onClick={() => choose('unified')} />
      <IconButton icon={Copy} label="Copy as a patch" onClick={withPatch(copy)} />
      <IconButton icon={Download} label="Download as a patch" onClick={withPatch((text) => download(name, text))} />
    </>
  );
  const rank = ({ path, to }: FileDiff): number => (offending && [path, to].includes(offending) ? 0 : 1);
  const isSingle = changes.length === 1;
  return (
    <div ref={frame} className={styles.diff}>
      {!isSingle && (
        <div className={styles.summary}>
          <span className="muted spacer">{plural(changes.length, 'file')}</span>
          <span className={styles.tools}>{tools}</span>
        </div>
      )}
      {width > 0 &&
        changes
          .toSorted((a, b) => rank(a) - rank(b))
          .map((change) => (
            <FileChange
              key={`${change.op} ${change.path}`}
              change={change}
              place={place}
              layout={layout}
              actions={
                <span className={styles.tools}>
                  <OpenInIde {...place} path={change.path} line={firstChangedLine(change)} />
                  {isSingle && tools}
                </span>
              }
            />
          ))}
    </div>
  );
}
