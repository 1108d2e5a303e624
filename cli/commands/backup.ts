import { resolve } from 'node:path';
import { Command } from 'commander';
import { backUp, restore } from '../../db/backup';
import { openDatabase } from '../../db/database';
import { listSegments } from '../../proxy/audit/segments';
import { UserError } from '../../proxy/errors';
import { dataFolder } from '../../proxy/home';
import { storeJournals } from '../../server/ingest/journals';
import { serverOf } from '../../server/local';

export const command = new Command('backup')
  .summary('back up or restore the data')
  .description('Copies the events, incidents, tokens and policy into one file, also while the server runs.')
  .argument('[file]', 'the file (default: acp-guard-TIME.db)')
  .option('--restore', 'put the backup in place instead; what it replaces is kept in the data folder')
  .addHelpText('after', '\nExamples:\n  acp-guard backup nightly.db\n  acp-guard backup --restore nightly.db')
  .action(async (file: string | undefined, options: { restore?: boolean }) => {
    const folder = dataFolder();
    if (!options.restore) {
      const target = resolve(file ?? `acp-guard-${new Date().toISOString().replace(/[:-]|\.\d+/g, '')}.db`);
      if (listSegments(folder).length > 0) {
        using db = openDatabase(folder);
        await storeJournals(db, folder);
      }
      backUp(folder, target);
      return console.log(`Backed up to ${target}.`);
    }
    if (!file) throw new UserError('Name the file to restore.', 2);
    if (await serverOf(folder)) throw new UserError('The server is running. Stop it before you restore a backup.');
    const kept = restore(folder, resolve(file));
    console.log(`Restored ${file}.${kept ? ` What it replaced is in ${kept}.` : ''}`);
  });
