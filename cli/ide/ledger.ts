// What `setup` replaced or added, so that `--undo` can put back the user's own words.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { dataFolder, privateFolder, readIfPresent, writeAtomically } from '../../proxy/home';
import { parseJsonc, validate } from '../../proxy/policy/file';
import type { IdeConfig } from '../../server/setup/config';
import { splitGuarded } from '../../server/setup/launch';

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
  /** The backup from before any entry was guarded, and digests of it and of what `setup` last wrote. */
  original: z.optional(z.object({ backup: z.string(), before: z.string(), after: z.string() })),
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

const digest = (content: string | Buffer = ''): string => createHash('sha256').update(content).digest('hex');

function untouched({ ide, text }: IdeConfig): FileChanges['original'] {
  const { original } = changesTo(ide.file);
  return original?.after === digest(text) ? original : undefined;
}

/** The file as it was before `setup`, to the byte, if nothing else has changed it since and its backup is intact. */
export function originalText(config: IdeConfig): string | undefined {
  const original = untouched(config);
  const bytes = original && existsSync(original.backup) ? readFileSync(original.backup) : undefined;
  return bytes && digest(bytes) === original?.before ? bytes.toString() : undefined;
}

/** `config` is the file as it was, and as `backup` holds it. `text` is what has been written. */
export function remember(
  config: IdeConfig,
  backup: string | undefined,
  text: string | undefined,
  changes: FileChanges,
): void {
  const wasUnguarded = backup && !config.entries.some(({ argv }) => splitGuarded(argv));
  const first = wasUnguarded ? { backup, before: digest(config.text) } : untouched(config);
  const original = first && Object.keys(changes.entries).length > 0 ? { ...first, after: digest(text) } : undefined;
  privateFolder(dataFolder());
  writeAtomically(
    ledgerFile(),
    `${JSON.stringify({ ...readLedger(), [config.ide.file]: { ...changes, original } }, null, 2)}\n`,
  );
}
