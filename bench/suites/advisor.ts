// The threshold's preview over many scores, and what the advisor adds to a command beyond the model's own time.
import { chromium } from '@playwright/test';
import { openDatabase } from '../../db/database';
import { setLabel, unlabelled } from '../../db/queries/advisor';
import { storeRecords } from '../../db/queries/store';
import { Guarded } from '../../e2e/support/ide';
import { opinionRecords } from '../../e2e/support/opinions';
import { Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { THRESHOLDS } from '../../proxy/advisor/risk';
import { startStandIn } from '../../proxy/advisor/stand-in';
import { findChromium } from '../../scripts/chromium';
import { median, percentile, report, type SuiteOptions, sample } from '../measure';

const SESSION_LENGTH = 1000;
const LABELLED = 500;

/** Mostly low scores. Half of the commands occur once, and the others are a few that are run again and again. */
function fill(scratch: Scratch, scores: number): void {
  using db = openDatabase(scratch.data);
  for (let first = 0; first < scores; first += SESSION_LENGTH) {
    const rated = Array.from({ length: SESSION_LENGTH }, (_, at) => {
      const id = at % 2 ? first + at : at % 100;
      const risk = Math.round(((id * 0.618034) % 1) ** 3 * 100) / 100;
      return { command: `./gradlew :module${id}:assemble`, risk, latencyMs: 150 + (at % 40), inputTokens: 120 };
    });
    storeRecords(db, opinionRecords(rated));
  }
  for (const { subject, risk } of unlabelled(db, 70, { limit: LABELLED })) {
    setLabel(db, subject, risk > 0.6 ? 'destructive' : 'harmless', 'reviewer');
  }
}

/** Milliseconds from a key on the slider to the frame that shows the new count and the new list. */
async function moves(served: Served): Promise<number[]> {
  await using browser = await chromium.launch({ executablePath: findChromium() });
  const page = await browser.newPage();
  await page.goto(`${served.address}/advisor?list=changing#token=${served.token}`);
  const slider = page.getByRole('slider');
  await page.getByText('No command changes sides').waitFor();
  await slider.focus();
  const times = [];
  for (let threshold = 60; threshold >= 0; threshold -= 10) {
    const moved = slider.evaluate(async (thumb, threshold) => {
      const start = performance.now();
      thumb.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft', bubbles: true }));
      for (let first = Number.NaN; !(first <= threshold + 10); ) {
        await new Promise(requestAnimationFrame);
        first = Number.parseFloat(document.querySelector('ul[aria-label=Commands] li')?.textContent ?? '');
      }
      return performance.now() - start;
    }, threshold);
    times.push(await moved);
  }
  return times;
}

async function preview(scores: number, runs: number): Promise<void> {
  using scratch = new Scratch();
  fill(scratch, scores);
  await using served = await Served.start(scratch);
  const { advisor } = served.api;
  const list = (list: 'changing' | 'unlabelled') => (run: number) =>
    advisor.commands.query({ list, threshold: THRESHOLDS[run % THRESHOLDS.length] });
  const requests = {
    'Histogram and labels, on opening the page': () => advisor.scores.query({}),
    'Commands that change sides, on each move': list('changing'),
    'Commands to label': list('unlabelled'),
    Health: () => advisor.health.query(),
    'Failure banner': () => advisor.outages.query(),
  };
  const row = (name: string, times: number[]): Record<string, string | number> => ({
    Step: name,
    'Median ms': median(times),
    'p95 ms': percentile(times, 95),
  });
  const rows = [];
  for (const [name, request] of Object.entries(requests)) rows.push(row(`${name} (HTTP)`, await sample(runs, request)));
  rows.push(row('From a key on the slider to the new list (Chromium)', await moves(served)));
  report(`The advisor's preview, with ${scores.toLocaleString('en')} scores`, rows);
}

async function addedTime(runs: number): Promise<void> {
  await using standIn = await startStandIn();
  const measure = async (policy: object): Promise<Record<string, number>> => {
    using scratch = new Scratch();
    scratch.setPolicy(policy);
    await using guarded = await Guarded.start(scratch);
    const through = async (command: (run: number) => string): Promise<number> =>
      median(await guarded.turn('Build', () => sample(runs * 10, (run) => guarded.run(command(run)))));
    return {
      'Proxy, new command': await through((run) => `make target${run}`),
      'Proxy, 10 KB command': await through((run) => `make target${run} ${'MODULE=app '.repeat(900)}`),
      'Proxy, repeated command': await through(() => 'make target'),
      'Proxy, read-only command': await through((run) => `ls folder${run}`),
      exec: median(await sample(runs, () => scratch.cli(['exec', '--', 'touch', 'marker']))),
    };
  };
  const off = await measure({});
  const on = await measure({ advisor: standIn.settings });
  const rows = Object.entries(off).map(([name, without]) => {
    const withAdvisor = on[name] as number;
    return { Command: name, 'Off, ms': without, 'On, ms': withAdvisor, 'Added ms': withAdvisor - without };
  });
  report('Median time for a command, with a loopback model that answers at once', rows);
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  for (const scores of quick ? [1000] : [1000, 100_000]) await preview(scores, quick ? 11 : 55);
  await addedTime(quick ? 5 : 30);
}
