// Security events as OpenTelemetry log records, over OTLP/HTTP. The conversation and file contents stay here.
import { type LogAttributes, SeverityNumber } from '@opentelemetry/api-logs';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { subjectOf } from '../../db/event';
import { type RecordInSession, recordsAfter } from '../../db/queries/cursors';
import { version } from '../../package.json';
import type { AuditRecord } from '../../proxy/audit/schema';
import type { Sink } from './follower';

type LogRecord = Parameters<OTLPLogExporter['export']>[0][number];

const BATCH_RECORDS = 500;
const LONGEST_TEXT = 8192;
const resource = resourceFromAttributes({ 'service.name': 'acp-guard', 'service.version': version });
const instrumentationScope = { name: 'acp-guard', version };

export function otlpSink(collector: URL): Sink {
  const url = new URL(collector);
  url.pathname = url.pathname.replace(/(?:\/v1\/logs)?\/?$/, '/v1/logs');
  const exporter = new OTLPLogExporter({ url: url.href });
  let limit = BATCH_RECORDS;
  return {
    start: () => 0,
    async deliver(db, cursor) {
      const rows = recordsAfter(db, cursor, limit);
      const logs = rows.flatMap((row) => (row.source === 'sample' ? [] : (logOf(row) ?? [])));
      if (logs.length > 0) {
        const { code, error } = await new Promise<{ code: number; error?: Error }>((done) =>
          exporter.export(logs, done),
        );
        // A collector may refuse a request for its size alone.
        limit = code === 0 ? Math.min(limit * 2, BATCH_RECORDS) : Math.ceil(limit / 2);
        if (code !== 0) throw error ?? new Error('The collector refused the records.');
      }
      return rows.at(-1)?.cursor ?? cursor;
    },
  };
}

interface Story {
  body: string;
  isWarning?: boolean;
  details?: Record<string, string | number | undefined>;
}

function storyOf(record: AuditRecord): Story | undefined {
  switch (record.type) {
    case 'action': {
      const { action, verdict, outcome, layer, gate, opinion } = record;
      const { decision, rule, reason, target, exception } = verdict;
      return {
        body: subjectOf(action),
        isWarning: outcome === 'prevented' || outcome === 'observed',
        details: {
          kind: action.kind,
          decision,
          rule,
          reason,
          target,
          exception,
          outcome,
          layer,
          gate,
          risk: opinion?.risk,
        },
      };
    }
    case 'answer': {
      const { answer, askedBy } = record;
      return {
        body: `Answered: ${answer}`,
        isWarning: !answer.startsWith('allow'),
        details: { answer, asked_by: askedBy },
      };
    }
    case 'notice':
      return { body: record.text, isWarning: record.level === 'warning', details: { code: record.code } };
    case 'session-start':
      return { body: 'Session started', details: { ide: record.info.ide, preset: record.info.preset } };
    case 'session-end':
      return { body: 'Session ended', details: { exit_code: record.exitCode, signal: record.signal } };
    default:
      return undefined;
  }
}

const hrTime = (ms: number): [number, number] => [Math.floor(ms / 1000), (ms % 1000) * 1e6];

function logOf({ record, person, host, project, agent, source }: RecordInSession): LogRecord | undefined {
  const story = storyOf(record);
  if (!story) return undefined;
  const own = Object.entries({ event: record.event, project, agent, source, ...story.details });
  const attributes: LogAttributes = {};
  for (const [key, value] of [
    ['log.record.uid', `${record.journal}:${record.seq}`],
    ['session.id', record.session],
    ['user.name', person],
    ['host.name', host],
    ...own.map(([key, value]) => [`acp_guard.${key}`, value] as const),
  ] as const) {
    if (value !== undefined && value !== null) attributes[key] = typeof value === 'string' ? shortened(value) : value;
  }
  return {
    hrTime: hrTime(record.time),
    hrTimeObserved: hrTime(Date.now()),
    eventName: `acp_guard.${record.type.replace('-', '_')}`,
    severityNumber: story.isWarning ? SeverityNumber.WARN : SeverityNumber.INFO,
    severityText: story.isWarning ? 'WARN' : 'INFO',
    body: shortened(story.body),
    attributes,
    droppedAttributesCount: 0,
    resource,
    instrumentationScope,
  };
}

/** Half a surrogate pair is not UTF-8, and a strict collector would refuse the whole request for it. */
function shortened(text: string): string {
  return Buffer.from(text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text).toString();
}
