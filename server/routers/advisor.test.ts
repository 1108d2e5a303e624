import { expect, test } from 'vitest';
import { openDatabase } from '../../db/database';
import { storeRecords } from '../../db/queries/store';
import { opinionRecords } from '../../e2e/support/opinions';
import { startModel } from '../../e2e/support/risk-model';
import { Scratch } from '../../e2e/support/scratch';
import { clientOf, Served } from '../../e2e/support/server';

const KEY = 'made-up-advisor-key';

test('a stored key is used for its own address only, and never comes back', async () => {
  using scratch = new Scratch();
  using model = await startModel(({ headers }) => ({ status: 401, body: { detail: `Bad ${headers.authorization}` } }));
  await using served = await Served.start(scratch);
  const { advisor, events, policy } = served.api;
  const settings = { provider: 'typesafe', baseUrl: model.url };

  await expect(advisor.rate.mutate({})).rejects.toThrow('The advisor is off');
  await expect(advisor.storeKey.mutate({ settings, key: 'two words' })).rejects.toThrow('one word');
  const withPassword = { ...settings, baseUrl: model.url.replace('//', '//user:password@') };
  await expect(advisor.rate.mutate({ settings: withPassword })).rejects.toThrow('does not belong in the address');

  await advisor.storeKey.mutate({ settings, key: ` ${KEY}\n` });
  const answers = [
    await advisor.keySource.query(settings),
    await advisor.rate.mutate({ settings }),
    await advisor.rate.mutate({ settings: { ...settings, baseUrl: `${model.url}/other` } }),
    await events.list.query({}),
    await policy.get.query(),
  ];
  expect(answers.slice(0, 2)).toMatchObject(['stored', { outcome: 'failed' }]);
  expect(JSON.stringify([answers, served.output])).not.toContain(KEY);
  expect(model.received.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, undefined]);

  await advisor.removeKey.mutate();
  expect(await advisor.keySource.query(settings)).toBeNull();
});

test('a reviewer pages through the preview and labels, but cannot reach the model', async () => {
  using scratch = new Scratch();
  {
    using db = openDatabase(scratch.data);
    storeRecords(db, opinionRecords(Array.from({ length: 70 }, (_, at) => ({ command: `make ${at}`, risk: 0.65 }))));
  }
  await using served = await Served.start(scratch);
  const { secret } = await served.api.tokens.create.mutate({ name: 'qa-eng', role: 'reviewer' });
  const { advisor } = clientOf(served.address, secret);

  const first = await advisor.commands.query({ list: 'changing', threshold: 60 });
  const second = await advisor.commands.query({ list: 'changing', threshold: 60, cursor: first.next });
  expect([new Set([...first.rows, ...second.rows].map(({ command }) => command)).size, second.next]).toEqual([
    70,
    null,
  ]);

  await advisor.label.mutate({ subject: first.rows[0].subject, label: 'harmless' });
  expect((await advisor.commands.query({ list: 'labelled' })).rows).toMatchObject([{ labelledBy: 'qa-eng' }]);
  await expect(advisor.rate.mutate({})).rejects.toThrow('admin role');
});
