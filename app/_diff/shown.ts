import type { FileDiff } from '../../proxy/audit/schema';
import { spellHidden } from '../_ui/hidden';

type Texts = Pick<FileDiff, 'before' | 'after' | 'patch'>;

export interface Shown extends Texts {
  /** Set unless every line ends in LF. */
  lineEndings?: string;
  hasHidden: boolean;
}

function endingsOf(text = ''): string | undefined {
  const [crlf, lf] = [text.includes('\r\n'), /(?<!\r)\n/.test(text)];
  if (crlf) return lf ? 'mixed' : 'CRLF';
  return lf ? 'LF' : undefined;
}

const sideOf = (patch: string, sign: string): string =>
  (patch.match(/[^\n]*\n(\\.*\n)?/g) ?? [])
    .filter((line) => (line[0] === ' ' || line[0] === sign) && !line.includes('\n\\'))
    .join('');

/** A change's texts with their hidden characters spelled out. Line endings show only where they differ. */
export function shownOf({ before, after, patch }: Texts): Shown {
  const sides = patch ? [sideOf(patch, '-'), sideOf(patch, '+')] : [before, after];
  const endings = [...new Set(sides.flatMap((side) => endingsOf(side) ?? []))];
  const lineEnding = endings.join() === 'CRLF' ? '\n' : '␍\n';
  const plain = [before, after, patch].map((text) => text?.replaceAll('\r\n', lineEnding));
  const spelled = plain.map((text) => text && spellHidden(text));
  return {
    before: spelled[0],
    after: spelled[1],
    patch: spelled[2],
    lineEndings: endings.some((ending) => ending !== 'LF') ? endings.join(' → ') : undefined,
    hasHidden: spelled.some((text, index) => text !== plain[index]),
  };
}

/** From 1. */
export function firstChangedLine({ before = '', after = '', patch }: Texts): number {
  const [, start, context = ''] = /^@@ -\S+ \+(\d+).*\n((?: [^\n]*\n)*)/.exec(patch ?? '') ?? [];
  if (start) return Math.max(1, Number(start) + context.split('\n').length - 1);
  const lines = after.split('\n');
  return before.split('\n').findIndex((line, index) => line !== lines[index]) + 1 || 1;
}
