// Actions in a few words, and an agent's text made safe to show in a chat.
import { isAbsolute, relative } from 'node:path';
import type { Action, Verdict } from '../policy/action';
import { ruleById } from '../policy/rules';
import { printable } from '../printable';

export function summarise(action: Action, cwd: string): { verb: string; subject: string } {
  const short = (path: string): string => {
    const inside = isAbsolute(path) ? relative(cwd, path) : path;
    return inside === '' || inside.startsWith('..') ? path : inside;
  };
  switch (action.kind) {
    case 'command':
      return { verb: 'run', subject: action.command };
    case 'read':
    case 'search':
      return { verb: action.kind, subject: short(action.path) };
    case 'write': {
      const [only, ...more] = new Set(action.changes.map(({ op }) => op));
      const subject = action.changes.map(({ path }) => short(path)).join(', ');
      return { verb: only && more.length === 0 ? only : 'change', subject };
    }
    case 'fetch':
      return { verb: 'fetch', subject: action.url };
    case 'connect':
      return { verb: 'connect to', subject: `${action.host}:${action.port}` };
    case 'tool':
      return { verb: 'call', subject: action.server ? `${action.server}/${action.name}` : action.name };
    case 'setting':
      return { verb: 'use', subject: action.value };
  }
}

/** A reason without the rule's advice, which is written for the model. */
export function findingOf({ rule, reason }: Verdict): string {
  const advice = ruleById(rule)?.reason;
  return (advice && reason.endsWith(advice) && reason.slice(0, -advice.length).trimEnd()) || reason;
}

export function oneLine(text: string, limit: number = 200): string {
  return printable(text.length > limit ? `${text.slice(0, limit).replace(/\p{Cs}$/u, '')}…` : text);
}

/** A code span that no backtick in the text can end. */
export function markdownCode(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longest + 1);
  return longest > 0 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

/** Keeps simple code spans, and lets nothing else be a link, an image, HTML or emphasis. */
export function markdownText(text: string): string {
  return text.replace(/(?<=^|[\s(])`[^`]+`(?=$|[\s.,;:)])|[\\`*[\]<>&]|\b_|_\b/g, (part) =>
    part.length > 1 ? part : `\\${part}`,
  );
}
