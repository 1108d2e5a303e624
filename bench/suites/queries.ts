// The dashboard's queries, search and export through the real server, on a small and a large database.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DATABASE_FILE } from '../../db/database';
import { Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { Connection } from '../../proxy/audit/connection';
import { provideDatabase } from '../database';
import { median, percentile, report, type SuiteOptions, sample } from '../measure';
import { batches, generateRecords } from '../records';

const LONG_SESSION = 'session-1-0';
const INGEST_PER_SECOND = 2000;
const TICKS_PER_SECOND = 10;

const SEARCHES = [
  '',
  'outcome:observed',
  'project:project-30 type:prompt since:30d',
  '-agent:claude -type:thought',
  'the',
  'gradlew decision:deny',
  'the agent:gemini',
  'path:com/example/CartDao.kt',
  '--force',
  '파일',
  'migr',
  'viewmodel',
  '.env',
  '"a to of in"',
  '-the',
];

type Calls = Record<string, () => Promise<unknown>>;

function callsOf({ api }: Served, middle: string): Calls {
  const calls: Calls = {
    'overview, all time': () => api.overview.get.query(),
    'overview, 7 days': () => api.overview.get.query({ since: '7d' }),
    'sessions, by duration': () => api.sessions.list.query({ sort: 'duration' }),
    'sessions, filtered': () => api.sessions.list.query({ text: 'codex project-3' }),
    'long session: a page': () => api.sessions.timeline.query({ id: LONG_SESSION, around: middle }),
    'long session: marks': () => api.sessions.marks.query({ id: LONG_SESSION }),
    'long session: find': () => api.sessions.find.query({ id: LONG_SESSION, query: 'coroutine' }),
    'an event in context': () => api.events.get.query({ id: middle }),
  };
  for (const query of SEARCHES) {
    const name = query ? `\`${query}\`` : 'all';
    calls[`${name}: list`] = () => api.events.list.query({ query });
    calls[`${name}: facets`] = () => api.events.facets.query({ query });
    calls[`${name}: histogram`] = () => api.events.histogram.query({ query });
  }
  return calls;
}

/** Sends new events at a steady rate, as a proxy does, until the signal aborts. */
async function keepSending({ address, token }: Served, signal: AbortSignal): Promise<void> {
  const connection = new Connection({ url: address, token });
  await connection.opened;
  const records = generateRecords({ events: 10_000_000, sessions: 50_000, seed: 2 });
  // An event has about 1.25 records.
  for (const batch of batches(records, (INGEST_PER_SECOND * 1.25) / TICKS_PER_SECOND)) {
    if (signal.aborted) break;
    const lines = batch.map((record) => `${JSON.stringify({ ...record, time: Date.now() })}\n`);
    await Promise.all([connection.store(Buffer.from(lines.join(''))), setTimeout(1000 / TICKS_PER_SECOND)]);
  }
  connection.close();
}

async function timeExport(server: Served, format: string): Promise<number> {
  const start = performance.now();
  const response = await server.fetch(`/export?format=${format}&query=kind:command`);
  await response.body?.pipeTo(new WritableStream());
  const seconds = (performance.now() - start) / 1000;
  return (await server.api.events.facets.query({ query: 'kind:command' })).total / seconds;
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  const latencies = new Map<string, Record<string, string | number>>();
  const bulk: Record<string, string | number>[] = [];
  for (const events of quick ? [10_000] : [100_000, 1_000_000]) {
    using scratch = new Scratch();
    provideDatabase(scratch.data, events);
    const bytes = statSync(join(scratch.data, DATABASE_FILE)).size;

    await using server = await Served.start(scratch);
    const calls = callsOf(server, `${LONG_SESSION}-${Math.floor(events / 40).toString(36)}`);
    const timeCalls = async (column: string): Promise<void> => {
      for (const [query, call] of Object.entries(calls)) {
        await call();
        latencies.set(query, {
          query,
          ...latencies.get(query),
          [column]: percentile(await sample(quick ? 3 : 21, call), 95),
        });
      }
    };
    const size = `${events.toLocaleString('en')} events`;
    await timeCalls(size);
    bulk.push({
      database: size,
      'bytes an event': bytes / events,
      'JSON Lines, events/s': await timeExport(server, 'jsonl'),
      'CSV, events/s': await timeExport(server, 'csv'),
      '`events --limit 50`, ms': median(
        await sample(5, () => scratch.cli(['events', '--limit', '50', 'decision:deny'])),
      ),
    });

    const stop = new AbortController();
    const sent = keepSending(server, stop.signal);
    await timeCalls(`while ingesting ${INGEST_PER_SECOND}/s on ${events.toLocaleString('en')}`);
    stop.abort();
    await sent;
  }
  report('Queries over HTTP, ms at p95', [...latencies.values()]);
  report('Size and export', bulk);
}
