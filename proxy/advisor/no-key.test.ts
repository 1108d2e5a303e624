import { expect, test, vi } from 'vitest';
import { Scratch } from '../../e2e/support/scratch';
import { createAdvisor } from './advisor';
import { postJson } from './post';
import { AdvisorSettings } from './settings';

// These settings name the providers' own addresses, which a test must not reach even when it fails.
vi.mock('./post');

test.each(['typesafe', 'openai', 'anthropic'])('without a key, %s is sent nothing and fails open', async (provider) => {
  using scratch = new Scratch();
  const advisor = createAdvisor({ folder: scratch.data, settings: () => AdvisorSettings.parse({ provider }), env: {} });
  expect(await advisor.consult({ command: 'make tidy', cwd: '/project', session: 'one' })).toMatchObject({
    opinion: { outcome: 'failed' },
    verdict: undefined,
    notice: expect.stringContaining('There is no key'),
  });
  expect(postJson).not.toHaveBeenCalled();
});
