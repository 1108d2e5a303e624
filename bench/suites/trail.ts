// A record's way: through redaction, from a verdict to the dashboard's API, and out to a collector.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { openDatabase } from '../../db/database';
import { storeRecords } from '../../db/queries/store';
import { until } from '../../e2e/support/faults';
import { Guarded } from '../../e2e/support/ide';
import { REPOSITORY, Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { redact } from '../../proxy/audit/redact';
import { median, percentile, report, type SuiteOptions, sample } from '../measure';
import { batches, generateRecords } from '../records';

async function redaction(kilobytes: number): Promise<Record<string, number>> {
  const folder = join(REPOSITORY, 'server/routers');
  const source = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  const text = ''.padEnd(kilobytes * 1000, source.join(''));
  const ms = median(await sample(20, () => redact(text)));
  return { KB: kilobytes, ms, 'MB/s': kilobytes / ms };
}

async function delivery(runs: number): Promise<Record<string, number>> {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  await using guarded = await Guarded.start(scratch);
  await until(async () => (await server.api.proxies.list.query()).length > 0);
  const times = await sample(runs, async (run) => {
    await guarded.run(`echo ${run}`);
    await until(
      async () => (await server.api.events.list.query({ query: '', limit: 1 })).items[0]?.summary === `echo ${run}`,
    );
  });
  return { 'p50 (ms)': median(times), 'p95 (ms)': percentile(times, 95) };
}

async function exporting(events: number): Promise<Record<string, number>> {
  using scratch = new Scratch();
  let actions = 0;
  {
    using db = openDatabase(scratch.data);
    for (const batch of batches(generateRecords({ events }), 2000)) {
      storeRecords(db, batch);
      actions += batch.filter(({ type }) => type === 'action').length;
    }
  }
  let received = 0;
  const collector = createServer(async (request, response) => {
    received += JSON.stringify(await json(request)).split('"acp_guard.action"').length - 1;
    response.end('{}');
  }).listen(0, '127.0.0.1');
  await once(collector, 'listening');
  const env = { ACP_GUARD_OTLP_URL: `http://127.0.0.1:${(collector.address() as AddressInfo).port}` };
  await using _server = await Served.start(scratch, { env });
  const [ms = 0] = await sample(1, () => until(() => received >= actions));
  collector.close();
  return { events, actions, ms, 'events/s': (events / ms) * 1000 };
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  report('Redacting source code', [await redaction(100), await redaction(1000)]);
  report('From a command until `events.list` has its event', [await delivery(quick ? 20 : 200)]);
  const rows = [];
  for (const events of quick ? [10_000] : [10_000, 100_000]) rows.push(await exporting(events));
  report('Exporting stored events over OTLP', rows);
}
