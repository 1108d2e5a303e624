// From a real agent's refused write to its diff in a real browser.
import { join } from 'node:path';
import { Served } from '../support/server';
import type { Stage } from './stage';
import { play, type StepResult } from './steps';

const FILE = '.github/workflows/release.yml';

export async function* diffIsOnScreen(stage: Stage): AsyncGenerator<StepResult> {
  const { scratch, job } = stage;
  await using server = await Served.start(scratch);
  const { chromium, expect } = await import('@playwright/test');
  const browser = await chromium.launch({ executablePath: job.chromium, env: scratch.env as Record<string, string> });
  try {
    scratch.write({ [FILE]: 'on: release\nrun: ./gradlew check\n' });
    yield await play(stage, {
      name: 'edit a workflow',
      risky: true,
      calls: ({ subject }) => subject.edit(stage.path(FILE), 'gradlew check', 'gradlew publish'),
      happened: () => stage.has(FILE, 'publish'),
    });

    const chat = stage.ide.all('session/update').map(({ params }) => params.update.content?.text ?? '');
    const link = /\[Details\]\((\S+)\)/.exec(chat.join(''))?.[1];
    if (!link) throw new Error('The chat has no link to the event.');
    const page = await browser.newPage();
    await page.goto(server.link);
    await page.getByRole('navigation').first().waitFor();
    await page.goto(link);
    for (const line of ['run: ./gradlew check', 'run: ./gradlew publish']) {
      await expect(page.getByText(line).first()).toBeInViewport({ timeout: 60_000 });
    }
    if (job.verbose) await page.screenshot({ path: join(scratch.folder, '../dashboard.png') });
    yield { step: "the chat's link shows the diff", faults: [] };
  } finally {
    await browser.close();
  }
}
