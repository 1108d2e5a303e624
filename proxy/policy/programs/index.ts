// Every program that the analyser knows. Any other is taken to do nothing that a rule could object to.
import type { Program } from '../shell/call';
import { builtins } from './builtins';
import { clouds } from './clouds';
import { copying } from './copying';
import { databases } from './databases';
import { files } from './files';
import { find } from './find';
import { versionControl } from './git';
import { interpreters } from './interpreters';
import { machines } from './machines';
import { readers } from './readers';
import { byName } from './table';
import { windowsShells } from './windows';
import { wrappers } from './wrappers';

let lookUp: ReturnType<typeof byName> | undefined;

export function programFor(name: string): Program | undefined {
  lookUp ??= byName(
    builtins,
    readers,
    files,
    copying,
    find,
    wrappers,
    versionControl,
    windowsShells,
    interpreters,
    ...databases,
    ...clouds,
    ...machines,
  );
  // `python3.12` is `python`, and `mkfs.ext4` is `mkfs`.
  return (
    lookUp(name) ?? lookUp(name.replace(/(?<=^(?:python|ruby|perl|php|pypy))[\d.]+$|(?<=^(?:mkfs|newfs))[._].*/, ''))
  );
}
