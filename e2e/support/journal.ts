import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from './endpoint';
import type { Scratch } from './scratch';

/** The records in a scratch home's journals, which stay there while no server runs. */
export function journalled(scratch: Scratch, type?: string): Json[] {
  const folder = join(scratch.data, 'journals');
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean))
    .map((line) => JSON.parse(line))
    .filter((record) => type === undefined || record.type === type);
}
