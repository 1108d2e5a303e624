import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Guarded } from '../e2e/support/ide';
import { Scratch } from '../e2e/support/scratch';
import { Served } from '../e2e/support/server';

test('a machine enrols, reports, follows the policy live and offline, is revoked, and leaves', async () => {
  using office = new Scratch();
  using laptop = new Scratch();
  await using server = await Served.start(office);
  const commands = async () =>
    (await server.api.events.list.query({ query: 'kind:command' })).items.map(
      ({ person, summary }) => `${person}: ${summary}`,
    );
  const { id, secret } = await server.api.tokens.create.mutate({ name: 'android-dev', role: 'proxy' });

  await laptop.cli(['exec', '--', 'echo', 'private']);
  const enrolled = await laptop.cli(['enroll', `${server.address}/`], { input: `${secret}\r\n` });
  expect(enrolled).toMatchObject({ code: 0, stdout: expect.stringMatching(/as android-dev.*your prompts/s) });
  expect(statSync(join(laptop.data, 'team.json')).mode & 0o777).toBe(0o600);
  await laptop.cli(['exec', '--', 'echo', 'shared']);
  await expect.poll(commands).toEqual(['android-dev: echo shared']);
  expect((await laptop.cli(['events'])).stdout).toContain('echo private');

  await using guarded = await Guarded.start(laptop);
  const rule = { pattern: 'frozen.txt', write: 'deny' };
  await server.api.policy.edit.mutate({ base: 1, edits: [{ path: ['paths'], value: [rule] }] });
  await expect.poll(() => guarded.write('frozen.txt', 'x')).toHaveProperty('error');
  const proxies = () => server.api.proxies.list.query();
  await expect.poll(proxies).toMatchObject([{ person: 'android-dev', connections: 1, policyCurrent: true }]);

  await server.api.tokens.revoke.mutate({ id });
  await expect.poll(proxies).toMatchObject([{ connections: 0 }]);
  await expect.poll(() => guarded.stderr).toContain('revoked');
  await guarded.close();
  await server.stop();
  const decision = async () =>
    JSON.parse((await laptop.cli(['check', '--jsonl'], { input: '{"write":"frozen.txt"}\n' })).stdout).decision;
  expect(await decision()).toBe('deny');

  expect((await laptop.cli(['enroll', '--undo'])).stdout).toContain('has left');
  expect(await decision()).toBe('allow');
});

test('a failed enrolment names its cause and stores nothing', async () => {
  using office = new Scratch();
  using laptop = new Scratch();
  await using server = await Served.start(office);
  const token = async (role) => (await server.api.tokens.create.mutate({ name: role, role })).secret;
  const failure = async (machine, address, input) => (await machine.cli(['enroll', address], { input })).stderr;
  expect(await failure(laptop, server.address, 'wrong')).toContain('does not know this token');
  expect(await failure(laptop, server.address, await token('reviewer'))).toContain('proxy role');
  expect(await failure(laptop, server.address, '')).toContain('A token is needed');
  expect(await failure(laptop, 'http://guard.invalid', '')).toContain('unencrypted');
  expect(await failure(office, server.address, await token('proxy'))).toContain('runs on this data folder');
  await server.stop();
  expect(await failure(laptop, server.address, 'any')).toContain('Cannot reach');
  expect(readdirSync(laptop.home)).toEqual(['project']);
});
