// The dashboard in a real browser: how soon a page is usable, how soon a verdict shows, and how a long list scrolls.
import { type BrowserContext, chromium, type Page } from '@playwright/test';
import { Guarded } from '../../e2e/support/ide';
import { Scratch } from '../../e2e/support/scratch';
import { Served } from '../../e2e/support/server';
import { openTrail } from '../../proxy/audit/trail';
import { Policy } from '../../proxy/policy/schema';
import { findChromium } from '../../scripts/chromium';
import { provideDatabase } from '../database';
import { median, percentile, report, type SuiteOptions } from '../measure';

const LONG_SESSION = '/sessions?session=session-1-0';
const LOG = '[aria-label="Event log"]';
const FLOOD_PER_SECOND = 2000;

/** Each page, and an element that it has once its data is drawn. */
const PAGES: Record<string, [address: string, ready: string]> = {
  Overview: ['/', '[aria-label="Projects"] li'],
  Sessions: ['/sessions', 'tbody tr'],
  'The longest session': [LONG_SESSION, '[data-index]'],
  Events: ['/events', `${LOG} a`],
  'A search': ['/events?q=gradlew+agent:codex', `${LOG} a`],
  'An event’s link': ['/events?event=session-1-0-a0', '[aria-label="Around this event"]'],
  Incidents: ['/incidents', 'main li'],
  Advisor: ['/advisor', 'main h1'],
  Policy: ['/policy', 'main [role="tab"]'],
};

type Figures = Record<string, number>;

/** From the start of the navigation to the first frame with the page's data and no spinner. */
async function timeLoad(context: BrowserContext, [address, ready]: [string, string]): Promise<number> {
  await using page = await context.newPage();
  await page.goto(address, { waitUntil: 'commit' });
  const isUsable = (selector: string): number | false =>
    document.querySelector(selector) !== null && !document.querySelector('[aria-busy="true"]') && performance.now();
  return Number(await (await page.waitForFunction(isUsable, ready)).jsonValue());
}

/** From the agent's request to the first frame with its row. */
async function timeVerdicts(page: Page, scratch: Scratch, runs: number): Promise<number[]> {
  await using guarded = await Guarded.start(scratch);
  await page.goto('/events?q=type:action+ide:test-ide*');
  await page.waitForSelector(LOG);
  const times: number[] = [];
  for (let run = 0; run <= runs; run++) {
    const name = `probe-${Date.now()}.xml`;
    const isShown = ([log = '', text = '']: string[]): number | false =>
      Boolean(document.querySelector(log)?.textContent.includes(text)) && Date.now();
    const shown = page.waitForFunction(isShown, [LOG, name]);
    await page.waitForTimeout(150);
    const start = Date.now();
    await guarded.write(`.idea/${name}`, '<a/>\n');
    times.push(Number(await (await shown).jsonValue()) - start);
  }
  // The first one also waits for the proxy to connect.
  return times.slice(1);
}

/** Scrolls down as fast as a flung wheel, and compares the heap after a third of the way with that at its end. */
async function scroll(page: Page, name: string, address: string, scroller: string, frames: number): Promise<Figures> {
  await page.goto(address);
  const devtools = await page.context().newCDPSession(page);
  const leg = async (count: number): Promise<{ gaps: number[]; heap: number }> => {
    const gaps = await page.locator(scroller).evaluate(async (element, left) => {
      const stamps: number[] = [];
      while (stamps.length <= left) {
        element.scrollBy(0, 200);
        stamps.push(await new Promise(requestAnimationFrame));
      }
      return stamps.slice(1).map((stamp, index) => stamp - (stamps[index] ?? 0));
    }, count);
    await devtools.send('HeapProfiler.collectGarbage');
    return { gaps, heap: (await devtools.send('Runtime.getHeapUsage')).usedSize / 2 ** 20 };
  };
  const [early, late] = [await leg(frames / 3), await leg((frames * 2) / 3)];
  return {
    [`${name}: a frame while scrolling (p95, ms)`]: percentile([...early.gaps, ...late.gaps], 95),
    [`${name}: heap after ${frames / 3} frames (MiB)`]: early.heap,
    [`${name}: heap after ${frames} frames (MiB)`]: late.heap,
  };
}

/** Sends events through a real journal and the server's ingest, until it is disposed of. */
function flood(folder: string): AsyncDisposable {
  const policy = Policy.parse({});
  const trail = openTrail({ folder, policy: () => policy });
  const verdict = { decision: 'allow', rule: 'default', reason: '' } as const;
  const judged = {
    type: 'action',
    session: 'flood',
    gate: 'hook',
    layer: 'rule',
    outcome: 'allowed',
    verdict,
  } as const;
  const start = Date.now();
  let sent = 0;
  const timer = setInterval(() => {
    for (; sent < ((Date.now() - start) / 1000) * FLOOD_PER_SECOND; sent++) {
      trail.note({ ...judged, event: `flood-${start}-${sent}`, action: { kind: 'command', command: `echo ${sent}` } });
    }
  }, 50);
  return {
    [Symbol.asyncDispose]: () => {
      clearInterval(timer);
      return trail.close();
    },
  };
}

async function measure(context: BrowserContext, scratch: Scratch, quick: boolean): Promise<Figures> {
  const figures: Figures = {};
  for (const [name, target] of Object.entries(PAGES)) {
    const times: number[] = [];
    while (times.length < (quick ? 1 : 3)) times.push(await timeLoad(context, target));
    figures[`${name}: usable after (median, ms)`] = median(times);
  }
  await using page = await context.newPage();
  const verdicts = await timeVerdicts(page, scratch, quick ? 5 : 21);
  const frames = quick ? 90 : 300;
  return {
    ...figures,
    'Verdict on screen (median, ms)': median(verdicts),
    'Verdict on screen (p95, ms)': percentile(verdicts, 95),
    ...(await scroll(page, 'Events', '/events', LOG, frames)),
    ...(await scroll(page, 'The longest session', LONG_SESSION, 'div:has(> div > [data-index])', frames)),
  };
}

export async function run({ quick }: SuiteOptions): Promise<void> {
  await using browser = await chromium.launch({ executablePath: findChromium() });
  const columns: Record<string, Figures> = {};
  const sizes = quick ? [20_000] : [100_000, 1_000_000];
  for (const events of sizes) {
    using scratch = new Scratch();
    provideDatabase(scratch.data, events);
    await using server = await Served.start(scratch);
    await using context = await browser.newContext({ baseURL: server.address, viewport: { width: 1280, height: 800 } });
    const signIn = await context.newPage();
    await signIn.goto(server.link);
    await signIn.waitForSelector('nav');
    await signIn.close();

    const size = `${events.toLocaleString('en')} events`;
    columns[size] = await measure(context, scratch, quick);
    if (events !== sizes.at(-1)) continue;
    await using _flood = flood(scratch.data);
    columns[`${size}, ingesting ${FLOOD_PER_SECOND}/s`] = await measure(context, scratch, quick);
  }
  const measures = Object.keys(Object.values(columns)[0] ?? {});
  const cells = (name: string): [string, number][] =>
    Object.entries(columns).map(([size, figures]) => [size, figures[name] ?? Number.NaN]);
  report(
    'The dashboard in Chromium',
    measures.map((name) => ({ Measure: name, ...Object.fromEntries(cells(name)) })),
  );
}
