// What `setup` replaced or added, so that `--undo` can put back the user's own words.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { dataFolder, privateFolder, readIfPresent, writeAtomically } from '../../proxy/home';
import { parseJsonc, validate } from '../../proxy/policy/file';

const Change = z.object({
  /** The program as the user had named it. */
  command: z.string(),
  /** The absolute words that stand for it now. */
  resolved: z.array(z.string()),
  /** Dotted paths of the keys that the entry gained. */
  gained: z.array(z.string()),
  /** If the whole entry is new: the agent's command in it. */
  offered: z.optional(z.array(z.string())),
});
export type Change = z.infer<typeof Change>;

const FileChanges = z.object({
  /** What had to be made to hold new entries. */
  made: z.optional(z.enum(['file', 'list'])),
  entries: z.record(z.string(), Change),
});
export type FileChanges = z.infer<typeof FileChanges>;

const Ledger = z.record(z.string(), FileChanges);

const ledgerFile = (): string => join(dataFolder(), 'setup.json');

function readLedger(): z.infer<typeof Ledger> {
  const file = ledgerFile();
  return validate(Ledger, parseJsonc(readIfPresent(file) ?? '{}', file), file);
}

export function changesTo(file: string): FileChanges {
  return readLedger()[file] ?? { entries: {} };
}

export function remember(file: string, changes: FileChanges): void {
  privateFolder(dataFolder());
  writeAtomically(ledgerFile(), `${JSON.stringify({ ...readLedger(), [file]: changes }, null, 2)}\n`);
}
