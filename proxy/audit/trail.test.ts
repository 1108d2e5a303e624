import { appendFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { journalled } from '../../e2e/support/journal';
import { Scratch } from '../../e2e/support/scratch';
import { Policy } from '../policy/schema';
import { enforceCap } from './cap';
import { journalFolder } from './journal';
import { Outbox } from './outbox';
import { openTrail } from './trail';
import { MAX_FRAME_BYTES } from './wire';

const disk = vi.hoisted(() => ({ isFull: false }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const writeFileSync = (file, content, options) => {
    if (!disk.isFull) return fs.writeFileSync(file, content, options);
    fs.writeFileSync(file, content.slice(0, 20));
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
  return { ...fs, writeFileSync };
});

const open = (scratch) => openTrail({ folder: scratch.data, policy: () => Policy.parse({}) });
const prompt = (text) => ({ type: 'prompt', session: 's', event: 'p', text });
const verdict = (command) => ({
  type: 'action',
  session: 's',
  event: command,
  gate: 'terminal',
  layer: 'rule',
  outcome: 'allowed',
  action: { kind: 'command', command },
  verdict: { decision: 'allow', rule: 'default', reason: '' },
});

async function drain(outbox) {
  const batches = [];
  await outbox.drain({ store: async (lines) => void batches.push(lines), abandoned() {} });
  return batches
    .join('')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
const sent = (scratch) => drain(new Outbox(scratch.data, () => true));
const said = (records) => records.map(({ text, action }) => text ?? action.command);

test('a verdict is on the disk when commit returns, after all that was noted; a note follows by itself', async () => {
  using scratch = new Scratch();
  const trail = open(scratch);
  trail.note(prompt('go'));
  trail.commit(verdict('ls'));
  expect(said(journalled(scratch))).toEqual(['go', 'ls']);
  trail.note({ ...prompt('Done.'), type: 'message' });
  await expect.poll(() => said(journalled(scratch))).toEqual(['go', 'ls', 'Done.']);
  await trail.close();
});

test('a full disk refuses the verdict, keeps what was noted, and recovers', async () => {
  using scratch = new Scratch();
  const trail = open(scratch);
  trail.commit(verdict('first'));
  disk.isFull = true;
  trail.note(prompt('go'));
  expect(() => trail.commit(verdict('refused'))).toThrow(
    `the disk that holds ${scratch.data} is full. Free some space`,
  );
  disk.isFull = false;
  trail.commit(verdict('second'));
  await trail.close();
  expect(said(await sent(scratch))).toEqual(['first', 'go', 'second']);
});

test('a journal that is deleted under its proxy starts again', async () => {
  using scratch = new Scratch();
  const trail = open(scratch);
  trail.commit(verdict('first'));
  rmSync(journalFolder(scratch.data), { recursive: true });
  trail.commit(verdict('second'));
  await trail.close();
  expect(said(journalled(scratch))).toEqual(['second']);
});

test('segments go once they are stored, never before, and a torn last line is skipped', async () => {
  using scratch = new Scratch();
  const folder = journalFolder(scratch.data);
  const trail = open(scratch);
  for (let count = 0; count < 25; count++) trail.commit(prompt('word '.repeat(20_000)));
  const outbox = new Outbox(scratch.data, () => true);
  await expect(outbox.drain({ store: () => Promise.reject(new Error('down')) })).rejects.toThrow('down');
  expect(readdirSync(folder)).toHaveLength(3);
  expect(await drain(outbox)).toHaveLength(25);
  expect(readdirSync(folder)).toHaveLength(1);
  trail.commit(verdict('last'));
  await trail.close();
  appendFileSync(join(folder, readdirSync(folder)[0]), '{"v":1,"jour');
  expect(said(await drain(outbox))).toEqual(['last']);
  expect(readdirSync(folder)).toEqual([]);
});

test('a journal from before the machine started is dead, though its process id is in use', async () => {
  using scratch = new Scratch();
  scratch.write({ [join(journalFolder(scratch.data), `000000001-old.00000001.${process.pid}.jsonl`)]: '{}\n' });
  const abandoned = vi.fn();
  await new Outbox(scratch.data, () => true).drain({ store: async () => {}, abandoned });
  expect(abandoned).toHaveBeenCalledWith('000000001-old');
  expect(readdirSync(journalFolder(scratch.data))).toEqual([]);
});

test('no content makes a verdict too large to send', async () => {
  using scratch = new Scratch();
  const trail = open(scratch);
  const changes = Array(200).fill({ op: 'move', path: '\u0001'.repeat(4000), to: '\u0001'.repeat(4000) });
  trail.commit({ ...verdict('big'), action: { kind: 'write', changes } });
  await trail.close();
  const [record] = await sent(scratch);
  expect(record.action.changes).toHaveLength(200);
  expect(JSON.stringify(record).length).toBeLessThan(MAX_FRAME_BYTES);
});

test('over the cap the oldest conversation goes first, visibly, and verdicts last', async () => {
  using scratch = new Scratch();
  for (const age of ['old', 'new']) {
    const trail = open(scratch);
    trail.note(prompt(`${age} `.repeat(10_000)));
    trail.commit(verdict(age));
    await trail.close();
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  writeFileSync(join(journalFolder(scratch.data), 'notes.txt'), 'not a journal');
  expect(await enforceCap(scratch.data, 60_000)).toBe(0);
  expect(journalled(scratch).map(({ type, code }) => code ?? type)).toEqual(['dropped', 'action', 'prompt', 'action']);
  expect(await enforceCap(scratch.data, 1000)).toBe(2);
  expect(said(journalled(scratch, 'action'))).toEqual(['new']);
});
