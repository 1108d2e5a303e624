// Replacing an IDE's file without losing anything of it.
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf, UserError } from '../../proxy/errors';
import { writeAtomically } from '../../proxy/home';
import { type IdeConfig, readConfig } from '../../server/setup/config';

/** The file behind any links, which are often into a repository of dotfiles. It need not exist yet. */
function targetOf(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return targetOf(resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file)));
}

/** Writes the new content, or removes the file, and gives the path of the backup if there was something to keep. */
export function save({ ide, text: planned }: IdeConfig, text: string | undefined): string | undefined {
  if (readConfig(ide).text !== planned) throw new UserError(`${ide.file} has just changed. Run the command again.`);
  try {
    const target = targetOf(ide.file);
    if (planned === undefined) {
      fs.mkdirSync(dirname(target), { recursive: true });
      writeAtomically(target, text ?? '');
      return undefined;
    }
    // A rename would replace a read-only file without complaint.
    fs.accessSync(target, fs.constants.W_OK);
    const { mode, uid, gid } = fs.statSync(target);
    const backup = `${ide.file}.${new Date().toISOString().replace(/\D/g, '')}.bak`;
    fs.copyFileSync(target, backup, fs.constants.COPYFILE_EXCL);
    if (text === undefined) {
      fs.rmSync(target);
      return backup;
    }
    writeAtomically(target, text);
    if (process.getuid?.() === 0) fs.chownSync(target, uid, gid);
    fs.chmodSync(target, mode);
    return backup;
  } catch (error) {
    throw new UserError(`${ide.file} cannot be written: ${messageOf(error)}.`);
  }
}
