// A fleet sends its backlog to one server, while someone uses the dashboard.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { Connection } from '../../proxy/audit/connection';
import { journalFolder } from '../../proxy/audit/journal';
import { Outbox } from '../../proxy/audit/outbox';
import { percentile, report, type SuiteOptions } from '../measure';
import { generateRecords } from '../records';

const PROXIES = 200;

function writeBacklog(folder: string, events: number, seed: number): number {
  const lines = Array.from(generateRecords({ events, seed, days: 3 }), (record) => `${JSON.stringify(record)}\n`);
  mkdirSync(journalFolder(folder), { recursive: true });
  writeFileSync(join(journalFolder(folder), 'backlog.00000001.jsonl'), lines.join(''));
  return lines.length;
}

async function measure(eventsEach: number): Promise<Record<string, number>> {
  using scratch = new Scratch();
  await using server = await Served.start(scratch);
  const { api } = server;
  let records = 0;
  const machines = [];
  for (let number = 1; number <= PROXIES; number++) {
    const folder = join(scratch.folder, `machine-${number}`);
    records += writeBacklog(folder, eventsEach, number);
    const { secret } = await api.tokens.create.mutate({ name: `dev-${number}`, role: 'proxy' });
    const connection = new Connection({ url: server.address, token: secret });
    await connection.opened;
    connection.report({ backlogBytes: 0 });
    machines.push({ connection, outbox: new Outbox(folder, () => true) });
  }

  const queries = [
    () => api.events.list.query({ query: '' }),
    () => api.events.list.query({ query: 'decision:deny' }),
    () => api.events.list.query({ query: 'gradlew' }),
    () => api.sessions.list.query({}),
    () => api.overview.get.query({ since: '7d' }),
    () => api.proxies.list.query(),
  ];
  const latencies: number[] = [];
  const start = performance.now();
  let seconds = 0;
  const sent = Promise.all(machines.map(({ outbox, connection }) => outbox.drain(connection))).finally(() => {
    seconds = (performance.now() - start) / 1000;
  });
  let megabytes = 0;
  while (seconds === 0) {
    for (const query of queries) {
      const asked = performance.now();
      await query();
      latencies.push(performance.now() - asked);
      await setTimeout(50);
    }
    megabytes = Math.max(megabytes, Number(execFileSync('ps', ['-o', 'rss=', '-p', `${server.child.pid}`])) / 1024);
  }
  await sent;
  for (const { connection } of machines) connection.close();
  const events = PROXIES * eventsEach;
  return {
    connections: PROXIES,
    events,
    'events/s': events / seconds,
    'records/s': records / seconds,
    'query p50 (ms)': percentile(latencies, 50),
    'query p95 (ms)': percentile(latencies, 95),
    'server peak (MB)': megabytes,
  };
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  const rows = [];
  for (const eventsEach of quick ? [300] : [200, 2000]) rows.push(await measure(eventsEach));
  report('A fleet sends its backlog', rows);
}
