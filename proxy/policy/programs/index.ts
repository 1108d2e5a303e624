// Every program that the analyser knows. Any other is taken to do nothing that a rule could object to.
import type { Program } from '../shell/call';
import { builtins } from './builtins';
import { copying } from './copying';
import { files } from './files';
import { find } from './find';
import { versionControl } from './git';
import { readers } from './readers';
import { byName } from './table';
import { windowsShells } from './windows';
import { wrappers } from './wrappers';

let lookUp: ReturnType<typeof byName> | undefined;

export function programFor(name: string): Program | undefined {
  lookUp ??= byName(builtins, readers, files, copying, find, wrappers, versionControl, windowsShells);
  // `python3.12` is `python`, and `mkfs.ext4` is `mkfs`.
  return (
    lookUp(name) ?? lookUp(name.replace(/(?<=^(?:python|ruby|perl|php|pypy))[\d.]+$|(?<=^(?:mkfs|newfs))[._].*/, ''))
  );
}
