import {
  ArrowRight,
  Binary,
  FileMinus,
  FilePen,
  FilePlus,
  FileQuestion,
  FileSymlink,
  KeyRound,
  type LucideIcon,
  ScanEye,
  Scissors,
} from 'lucide-react';
import { lazy, type ReactNode, Suspense, useMemo, useState } from 'react';
import type { FileDiff } from '../../proxy/audit/schema';
import { Badge, type Tone } from '../_ui/badge';
import { Button } from '../_ui/button';
import { formatBytes, formatNumber, type Place, plural } from '../_ui/format';
import { Loading } from '../_ui/states';
import { Code, Path } from '../_ui/text';
import styles from './diff.module.css';
import { type Shown, shownOf } from './shown';

const Hunks = lazy(() => import('./hunks'));

/** Drawing more changed lines than this takes long enough to wait until the user asks. */
const MOST_LINES_AT_ONCE = 1500;

const OPERATIONS: Record<FileDiff['op'], { icon: LucideIcon; label?: string }> = {
  create: { icon: FilePlus, label: 'New file' },
  modify: { icon: FilePen },
  delete: { icon: FileMinus, label: 'Deleted' },
  move: { icon: FileSymlink, label: 'Moved' },
};

const KEY_TONES: Record<string, Tone> = { added: 'success', changed: 'info', removed: 'danger' };

function sizesOf({ bytesBefore, bytesAfter }: FileDiff): string {
  const sizes = [bytesBefore, bytesAfter].flatMap((bytes) => (bytes === undefined ? [] : formatBytes(bytes)));
  return sizes.length > 0 ? ` (${sizes.join(' → ')})` : '';
}

/** Each way in which what is drawn differs from the file itself. */
function notesOn(change: FileDiff, shown: Shown): [LucideIcon, string][] {
  const { omitted, patch, after, op } = change;
  const notes: [LucideIcon, string][] = [];
  if (omitted === 'binary') notes.push([Binary, `A binary file${sizesOf(change)}. Its content is not recorded.`]);
  if (omitted === 'secret') notes.push([KeyRound, 'This file holds secrets. Its values are never recorded.']);
  if (omitted === 'capped') {
    const rest = patch ? 'Only changed lines were kept, and perhaps not all of them.' : 'Its content is not recorded.';
    notes.push([Scissors, `Too large to keep whole${sizesOf(change)}. ${rest}`]);
  }
  if (omitted === 'unknown') {
    const known = 'What the file held before is not known. This is the proposed content.';
    notes.push([FileQuestion, after === undefined ? 'The content of this change is not known.' : known]);
  }
  if (change.redacted) notes.push([KeyRound, 'Secrets in this file were redacted.']);
  if (shown.hasHidden) notes.push([ScanEye, 'It holds hidden characters, shown here by their code: ‹U+…›.']);
  if (notes.length === 0 && !hasHunks(shown)) {
    notes.push([
      OPERATIONS[op].icon,
      op === 'create' || op === 'delete' ? 'The file is empty.' : 'The content does not change.',
    ]);
  }
  return notes;
}

const hasHunks = ({ before = '', after = '', patch }: Shown): boolean => Boolean(patch) || before !== after;

interface FileProps {
  change: FileDiff;
  place: Place;
  layout: 'split' | 'unified';
  actions?: ReactNode;
}

export function FileChange({ change, place, layout, actions }: FileProps): ReactNode {
  const shown = useMemo(() => shownOf(change), [change]);
  const { icon: Icon, label } = OPERATIONS[change.op];
  const lines = (change.added ?? 0) + (change.removed ?? 0);
  const [isFolded, setFolded] = useState(lines > MOST_LINES_AT_ONCE);
  const hasTwoSides = change.op !== 'create' && change.op !== 'delete' && change.omitted !== 'unknown';
  return (
    <div className={styles.file}>
      <div className={styles.header}>
        <Icon />
        <Path path={change.path} {...place} />
        {change.to && (
          <>
            <ArrowRight role="img" aria-label="to" />
            <Path path={change.to} {...place} />
          </>
        )}
        {label && <Badge>{label}</Badge>}
        {shown.lineEndings && <Badge title="Line endings">{shown.lineEndings}</Badge>}
        {Boolean(change.added) && (
          <code data-tone="success" className={styles.count}>
            +{formatNumber(change.added ?? 0)}
          </code>
        )}
        {Boolean(change.removed) && (
          <code data-tone="danger" className={styles.count}>
            −{formatNumber(change.removed ?? 0)}
          </code>
        )}
        <span className="spacer" />
        {actions}
      </div>
      {notesOn(change, shown).map(([NoteIcon, text]) => (
        <p key={text} className={styles.note}>
          <NoteIcon />
          {text}
        </p>
      ))}
      {change.keys && change.keys.length > 0 && (
        <ul className={styles.keys} aria-label="Keys that change">
          {change.keys.map((key) => (
            <li key={key.name}>
              <Badge tone={KEY_TONES[key.change]}>{key.change}</Badge>
              <Code text={key.name} />
            </li>
          ))}
        </ul>
      )}
      {hasHunks(shown) && isFolded && (
        <div className={styles.note}>
          <Button onClick={() => setFolded(false)}>Show {plural(lines, 'changed line')}</Button>
        </div>
      )}
      {hasHunks(shown) && !isFolded && (
        <Suspense fallback={<Loading />}>
          <Hunks path={change.to ?? change.path} shown={shown} layout={hasTwoSides ? layout : 'unified'} />
        </Suspense>
      )}
    </div>
  );
}
