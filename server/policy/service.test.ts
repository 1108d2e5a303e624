import { lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '../../db/database';
import { findEvent } from '../../db/queries/load';
import { policyHistory } from '../../db/queries/policy';
import { storeRecords } from '../../db/queries/store';
import { Scratch } from '../../e2e/support/scratch';
import { watchPolicy } from '../../proxy/policy/file';
import { PolicyService } from './service';

const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
const threshold = (value) => [{ path: ['advisor', 'threshold'], value }];

function start(text?: string) {
  const scratch = new Scratch();
  const file = join(scratch.data, 'policy.json');
  const db = openDatabase(scratch.data);
  if (text !== undefined) writeFileSync(file, text);
  const service = new PolicyService(db, scratch.data);
  onTestFinished(() => {
    for (const each of [service, db, scratch]) each[Symbol.dispose]();
  });
  const lastStory = () => findEvent(db, policyHistory(db, 1)[0].event);
  return { scratch, db, file, service, lastStory, onDisk: () => readFileSync(file, 'utf8') };
}

test('an edit keeps comments, reaches listeners, and is an event with who, from and to', () => {
  const { service, onDisk, lastStory } = start('\ufeff{\r\n\t// Agreed in review.\r\n\t"preset": "strict"\r\n}\r\n');
  const heard = [];
  service.subscribe(({ version }) => heard.push(version));
  service.edit({ edits: threshold(50), base: 1, by: 'lead' });
  expect(onDisk()).toBe(
    '{\r\n\t// Agreed in review.\r\n\t"preset": "strict",\r\n\t"advisor": {\r\n\t\t"threshold": 50\r\n\t}\r\n}\r\n',
  );
  expect(heard).toEqual([2]);
  expect(lastStory()).toMatchObject({ person: 'lead', text: 'Policy changed by lead: advisor.threshold: 70 → 50' });
});

test('two people who save at once keep both changes, unless they touch the same key', () => {
  const { service } = start();
  service.edit({ edits: threshold(50), base: 1, by: 'first' });
  service.edit({ edits: [{ path: ['preset'], value: 'observe' }], base: 1, by: 'second' });
  expect(() => service.edit({ edits: threshold(90), base: 1, by: 'third' })).toThrow(/changed advisor.threshold/);
  expect(() => service.replace({ text: '{}', was: '', by: 'third' })).toThrow(/Someone else/);
  expect(() => service.revert({ to: 1, base: 2, by: 'third' })).toThrow(/Someone else/);
  expect(service.current.policy).toMatchObject({ preset: 'observe', advisor: { threshold: 50 } });
});

test('a stale index does not remove the neighbour of the intended item', () => {
  const { service } = start('{"sandbox": {"allowedDomains": ["a.test", "b.test"]}}');
  const removal = { edits: [{ path: ['sandbox', 'allowedDomains', 0] }], base: 1, by: 'lead' };
  service.edit(removal);
  expect(() => service.edit(removal)).toThrow(/Someone else/);
  expect(service.current.policy.sandbox.allowedDomains).toEqual(['b.test']);
});

test('an edit that would break the policy names the key and writes nothing', () => {
  const { service, onDisk } = start('{}');
  expect(() => service.edit({ edits: threshold(55), by: 'lead' })).toThrow(/advisor.threshold/);
  expect(onDisk()).toBe('{}');
});

test('a hand edit is an event, and a broken file is kept while the last good policy holds', async () => {
  const { service, file, onDisk, lastStory } = start('{}');
  writeFileSync(file, '{"preset": "strict"}');
  await eventually(() => expect(service.current.policy.preset).toBe('strict'));
  expect(lastStory().text).toBe('Policy changed by policy.json: preset: "standard" → "strict"');

  writeFileSync(file, '{"preset": ');
  expect(() => service.edit({ edits: threshold(50), by: 'lead' })).toThrow(/line 1, column 12.*Correct the file/);
  expect([service.current.policy.preset, onDisk()]).toEqual(['strict', '{"preset": ']);
  expect(service.replace({ text: '{}', was: '{"preset": ', by: 'lead' }).fault).toBeUndefined();
});

test('a change made while the server was stopped is recorded at its start', () => {
  const { service, scratch, db, file, lastStory } = start('{}');
  service.close();
  writeFileSync(file, '{"record": "actions"}');
  using restarted = new PolicyService(db, scratch.data);
  expect([restarted.current.version, lastStory().text]).toEqual([2, expect.stringContaining('record: "everything"')]);
});

test('a spent "allow once" is removed, and a revert does not bring it back', async () => {
  const kept = { id: 'kept', rule: 'a' };
  const { service, db } = start(JSON.stringify({ exceptions: [{ id: 'once', rule: 'a', once: true }, kept] }));
  storeRecords(
    db,
    ['once', 'kept'].map((exception, index) => ({
      ...{ v: 1, journal: 'j', seq: index + 1, time: 1, session: 's', event: exception, type: 'action' },
      ...{ gate: 'exec', layer: 'rule', outcome: 'allowed', action: { kind: 'command', command: 'true' } },
      verdict: { decision: 'allow', rule: 'a', reason: '', exception },
    })),
  );
  await eventually(() => expect(service.current.policy.exceptions).toEqual([kept]));
  const { version } = service.edit({ edits: threshold(10), by: 'lead' });
  expect(service.revert({ to: 1, base: version, by: 'lead' }).policy).toMatchObject({
    exceptions: [kept],
    advisor: { threshold: 70 },
  });
});

test('an enrolled machine shows its team’s policy and refuses edits', () => {
  const { service, scratch, onDisk } = start('{}');
  writeFileSync(join(scratch.data, 'team-policy.json'), '{"preset": "strict"}');
  expect(() => service.edit({ edits: threshold(50), by: 'lead' })).toThrow(/team’s policy/);
  expect([service.current.team, service.current.policy.preset, onDisk()]).toEqual([true, 'strict', '{}']);
});

test('a policy file that is a link stays one, and proxies still follow it', async () => {
  const { service, scratch, file } = start('{}');
  const dotfiles = join(scratch.home, 'dotfiles');
  mkdirSync(dotfiles);
  writeFileSync(join(dotfiles, 'policy.json'), '{}');
  rmSync(file);
  symlinkSync(join(dotfiles, 'policy.json'), file);
  const followed = watchPolicy(scratch.data, () => {});
  onTestFinished(followed.close);
  service.edit({ edits: threshold(50), by: 'lead' });
  await eventually(() => expect(followed.current.advisor.threshold).toBe(50));
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(dotfiles, 'policy.json'), 'utf8')).toContain('50');
});
