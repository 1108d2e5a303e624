// The Incidents and Policy pages' requests on a small and a large log, and the time until the demo is ready.
import { openDatabase } from '../../db/database';
import { storeRecords } from '../../db/queries/store';
import { Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { median, percentile, report, type SuiteOptions, sample } from '../measure';
import { batches, generateRecords } from '../records';

const RUNS = 40;

async function timeRequests(events: number): Promise<Record<string, number>> {
  using scratch = new Scratch();
  {
    using db = openDatabase(scratch.data);
    for (const batch of batches(generateRecords({ events }), 10_000)) storeRecords(db, batch);
  }
  await using served = await Served.start(scratch);
  const { incidents, policy } = served.api;
  const { incidents: largest } = await incidents.list.query({ order: 'frequent' });
  const { id = 0, event = '' } = largest[0] ?? {};
  const ids = largest.map((incident) => incident.id);
  const requests: Record<string, (run: number) => Promise<unknown>> = {
    'Open incidents': () => incidents.list.query({ state: 'open' }),
    'All, most frequent first': () => incidents.list.query({ order: 'frequent' }),
    'The Overview’s card': () => incidents.list.query({ state: 'open', order: 'urgent', limit: 5 }),
    'Filtered by text': (run) => incidents.list.query({ state: 'open', text: `ViewModel project-${run % 20}` }),
    'The largest incident': () => incidents.get.query({ id }),
    'Its narrowest exception': () => incidents.proposal.query({ event }),
    'Resolve or reopen 100': (run) => incidents.setState.mutate({ ids, state: run % 2 ? 'open' : 'resolved' }),
    'Hits of every rule': () => policy.usage.query(),
    'Try a command': (run) => policy.try.query({ kind: 'command', text: `git push --force origin topic-${run}` }),
    'Save the policy': (run) =>
      policy.edit.mutate({ base: run + 1, edits: [{ path: ['sandbox', 'allowedDomains', -1], value: `${run}.test` }] }),
  };
  const times: Record<string, number> = {};
  for (const [name, request] of Object.entries(requests)) times[name] = percentile(await sample(RUNS, request), 95);
  return times;
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  const columns: [string, Record<string, number>][] = [];
  for (const size of quick ? [100_000] : [100_000, 1_000_000]) {
    columns.push([`${size.toLocaleString('en')} events`, await timeRequests(size)]);
  }
  report(
    'Incidents and policy, over HTTP (p95, ms)',
    Object.keys(columns[0]?.[1] ?? {}).map((name) => ({
      Request: name,
      ...Object.fromEntries(columns.map(([size, times]) => [size, times[name] ?? ''])),
    })),
  );

  const starts = await sample(quick ? 1 : 3, async () => {
    using scratch = new Scratch();
    await (await Served.start(scratch, { command: 'demo' })).stop();
  });
  report('The demo', [{ 'Start to ready, and stop (median, ms)': median(starts) }]);
}
