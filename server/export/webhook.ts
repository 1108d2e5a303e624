// Announces new incidents, as messages for a Slack incoming webhook.
import { setTimeout } from 'node:timers/promises';
import { incidentsOpenedAfter, lastIncidentCursor } from '../../db/queries/triage';
import type { App } from '../context';
import type { Sink } from './follower';

type Opened = ReturnType<typeof incidentsOpenedAfter>[number];

/** Slack takes 50 blocks a message, 3,000 characters a block, and about one message a second. */
const INCIDENTS_A_MESSAGE = 10;
const LONGEST_TEXT = 400;
const PAUSE_MS = 1000;
const TIMEOUT_MS = 10_000;

export function webhookSink(url: URL, { address }: Pick<App, 'address'>): Sink {
  let sentAt = 0;
  return {
    start: lastIncidentCursor,
    async deliver(db, cursor) {
      const opened = incidentsOpenedAfter(db, cursor, INCIDENTS_A_MESSAGE);
      const last = opened.at(-1);
      if (!last) return cursor;
      await setTimeout(Math.min(PAUSE_MS, Math.max(0, sentAt + PAUSE_MS - Date.now())));
      sentAt = Date.now();
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(messageOf(opened, address)),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return last.cursor;
    },
  };
}

/** Slack reads `<…>` as a mention or a link. */
function escaped(text: string): string {
  const line = Buffer.from(text.slice(0, LONGEST_TEXT))
    .toString()
    .replace(/[\p{Cc}\p{Cf}]/gu, ' ');
  return line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Whatever an agent or a proxy wrote goes in `plain_text`, where neither markup nor an address does anything. */
function messageOf(opened: Opened[], address: string): object {
  const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false });
  const link = ({ incident }: Opened): string => `${address}/incidents?incident=${incident.id}`;
  const title = ({ reopened, incident }: Opened): string => `${reopened ? 'Reopened' : 'New'} incident ${incident.id}`;
  const blocks = opened.flatMap((each) => {
    const { rule, summary, person, agent, project, observed } = each.incident;
    const facts = [observed ? 'not prevented' : '', rule, person, agent, project].filter(Boolean).join(' · ');
    return [
      { type: 'section', text: { type: 'mrkdwn', text: `*<${link(each)}|${title(each)}>*`, verbatim: true } },
      { type: 'section', text: plain(escaped(summary ?? '').trim() || '(no summary)') },
      { type: 'context', elements: [plain(escaped(facts).trim() || 'acp-guard')] },
    ];
  });
  // For notifications, and for services that know no blocks. Some of those read @channel even in plain text.
  const rule = ({ incident }: Opened): string => incident.rule.slice(0, 80).replace(/[^\w.-]/g, '');
  const text = opened.map((each) => `acp-guard: ${title(each)} (${rule(each)}) ${link(each)}`).join('\n');
  return { text, blocks, unfurl_links: false };
}
