// From a real agent's refused write to its diff in a real browser.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Stage } from './stage';
import { play, type StepResult } from './steps';

const FILE = '.github/workflows/release.yml';

export async function* diffIsOnScreen(stage: Stage): AsyncGenerator<StepResult> {
  const { scratch, job } = stage;
  const server = scratch.spawn(['serve']);
  const { chromium, expect } = await import('@playwright/test');
  const browser = await chromium.launch({ executablePath: job.chromium, env: scratch.env as Record<string, string> });
  try {
    let signIn: string | undefined;
    for await (const line of createInterface(server.stdout)) {
      signIn = /http:\/\/\S+/.exec(line)?.[0];
      if (signIn) break;
    }
    scratch.write({ [FILE]: 'on: release\nrun: ./gradlew check\n' });
    yield await play(stage, {
      name: 'edit a workflow',
      risky: true,
      calls: ({ subject }) => subject.edit(stage.path(FILE), 'gradlew check', 'gradlew publish'),
      happened: () => stage.has(FILE, 'publish'),
    });

    const chat = stage.ide.all('session/update').map(({ params }) => params.update.content?.text ?? '');
    const link = /\[Details\]\((\S+)\)/.exec(chat.join(''))?.[1];
    if (!signIn || !link)
      throw new Error(`Expected an address from the server and one in the chat: ${signIn}, ${link}`);
    const page = await browser.newPage();
    await page.goto(signIn);
    await page.getByRole('navigation').first().waitFor();
    await page.goto(link);
    for (const line of ['run: ./gradlew check', 'run: ./gradlew publish']) {
      await expect(page.getByText(line).first()).toBeInViewport({ timeout: 60_000 });
    }
    yield { step: "the chat's link shows the diff", faults: [] };
  } finally {
    await browser.close();
    server.kill();
    if (server.exitCode === null) await once(server, 'exit');
  }
}
