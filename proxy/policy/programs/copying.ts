// Programs that copy, move, link and pack files.
import { join, nameOf } from '../paths';
import { isStream } from '../places';
import { isSecretFile } from '../secrets';
import type { Call, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { literal } from '../shell/marks';

const COPY = { valued: '-t --target-directory -S --suffix' };
const ELSEWHERE = /^[\w.@-]{2,}:/;

interface Ends {
  sources: string[];
  destination: string;
  intoFolder: boolean;
}

interface Transfer {
  from: string;
  to: string;
}

function endsOf(call: Call, flags: Flags): Ends {
  const folder = flags.value('-t --target-directory');
  const destination = folder ?? flags.operands.at(-1) ?? '.';
  const intoFolder =
    Boolean(folder) || (!flags.has('-T --no-target-directory') && call.files.isFolder(call.path(destination)));
  return { sources: folder ? flags.operands : flags.operands.slice(0, -1), destination, intoFolder };
}

/** Where each source ends up: in the destination if that is a folder, else under its name. */
function transfers(call: Call, { sources, destination, intoFolder }: Ends, followLast: boolean): Transfer[] {
  const target = call.path(destination);
  const paths = sources.flatMap((word) =>
    call.files.expand(word, call.state, followLast).map((from) => ({ word, from })),
  );
  const isFolder = intoFolder || destination.endsWith('/') || paths.length > 1;
  return paths.map(({ word, from }) => ({
    from,
    to: isFolder && nameOf(word) !== '.' ? join(target, nameOf(from)) : target,
  }));
}

/** Copying a folder writes each file in it. */
function writesCopy(call: Call, { from, to }: Transfer): void {
  const { look, files, state } = call;
  call.writes([to], 'replace', () => files.content(from, state));
  if (state.remote || look.kind(from) !== 'folder') return;
  if (look.kind(to) === 'folder' && !look.isTemporary(to)) {
    const inside = [...look.walk(from, ({ name }) => name !== 'node_modules')].filter(({ kind }) => kind === 'file');
    call.writes(inside.map(({ path }) => to + path.slice(from.length)));
  }
  files.makeFolder(to);
}

export function copy(call: Call, flags: Flags): void {
  const ends = endsOf(call, flags);
  const keepsExisting = flags.hasOrStarts('-n --no-clobber') || flags.value('--update') === 'none';
  call.reads(ends.sources, { deep: flags.hasOrStarts('-r -R -a --recursive --archive') });
  for (const transfer of transfers(call, ends, true)) {
    if (keepsExisting && call.look.kind(transfer.to) === 'file') continue;
    writesCopy(call, transfer);
    if (transfer.from === '/dev/null') call.deletes([transfer.to], 'empty', false);
  }
}

export function move(call: Call, flags: Flags): void {
  const { look } = call;
  const ends = endsOf(call, flags);
  const destination = call.path(ends.destination);
  if (destination === '/dev/null')
    call.hazard('mv.to-devnull', 'throws away', ends.sources.map((source) => call.path(source)).join(', '));
  call.deletes(ends.sources, isStream(destination) ? 'remove' : 'move');
  for (const { from, to } of transfers(call, ends, false)) {
    if (flags.hasOrStarts('-n --no-clobber') && look.kind(to) === 'file') continue;
    // A secret that gets a harmless name, or leaves the project, is as good as copied.
    if (!isSecretFile(to) || !look.rootOf(to)) call.reads([from], { deep: !look.rootOf(to) });
    // Moving a new version over a file is how it is edited. Moving any other file there destroys it.
    const isNew =
      call.files.written.has(from) || look.isTemporary(from) || look.isFresh(from) || look.scope.madeByAgent?.(from);
    const isNewVersion = isNew || nameOf(from).includes(nameOf(to));
    if (!isNewVersion && look.kind(from) === 'file' && !flags.has('-b --backup')) call.deletes([to], 'remove', false);
    call.writes([to]);
    call.files.move(from, to);
  }
}

function link(call: Call): void {
  const flags = call.flags(COPY);
  const { sources, destination, intoFolder } =
    flags.operands.length === 1 ? { sources: flags.operands, destination: '.', intoFolder: true } : endsOf(call, flags);
  const isSymbolic = flags.has('-s --symbolic');
  if (!isSymbolic) call.reads(sources);
  for (const source of call.state.remote ? [] : sources) {
    const own = call.path(destination, false);
    const path =
      intoFolder && !(flags.has('-n -h') && call.look.kind(own) === 'link')
        ? join(call.path(destination), nameOf(source))
        : own;
    call.emit({ kind: 'write', path, how: 'replace' });
    if (flags.has('-f --force')) call.deletes([path], 'remove', false);
    call.look.plannedLinks.set(path, isSymbolic ? literal(source) : call.path(source));
  }
}

/** `rsync` and `scp`, either end of which may be another machine. */
function synchronize(call: Call): void {
  const flags = call.flags({
    valued:
      call.program === 'scp'
        ? '-i -P -o -F -J -l'
        : '-e --rsh -f --filter --exclude --include --exclude-from --files-from --chmod --port',
  });
  if (flags.has('-n --dry-run --list-only') || flags.operands.length < 2) return;
  const destination = flags.operands.at(-1) ?? '';
  const sources = flags.operands.slice(0, -1);
  const local = sources.filter((source) => !ELSEWHERE.test(source));
  const prunes = call.args.some((arg) => arg.startsWith('--del'));
  call.reads(local, {
    deep: flags.has('-r -a --recursive --archive'),
    exclude: flags.values('--exclude').map(literal),
  });
  if (flags.has('--remove-source-files')) call.deletes(local, 'move');
  if (ELSEWHERE.test(destination)) {
    if (prunes) call.hazard('remote.delete', 'deletes whatever the source lacks in', destination);
    return;
  }
  for (const source of sources) {
    const isFolder =
      [destination, source].some((end) => call.files.isFolder(call.path(end))) || destination.endsWith('/');
    const to =
      isFolder && !/\/\.?$|^\.$/.test(source) ? join(destination, nameOf(source.replace(ELSEWHERE, ''))) : destination;
    if (prunes) call.deletes([`${to}/`]);
    writesCopy(call, { from: call.path(source), to: call.path(to) });
  }
}

/** Copies into a container or out of one, whose end has a colon in it. */
export function copiesAcross(call: Call, from: string, to: string = '.'): void {
  if (!from.includes(':')) call.reads([from], { deep: true });
  else call.writes([call.files.isFolder(call.path(to)) ? join(to, nameOf(from.replace(/.*:/, ''))) : to]);
}

export const copying: Programs = {
  'cp gcp': (call) => copy(call, call.flags(COPY)),
  install: (call) => {
    const flags = call.flags({ valued: `${COPY.valued} -m --mode -o -g` });
    if (flags.has('-d --directory')) call.makesFolders(flags.operands);
    else copy(call, flags);
  },
  'mv gmv': (call) => move(call, call.flags(COPY)),
  ln: link,
  'rsync scp': synchronize,
  'tar gtar bsdtar': (call) => {
    const [first = '', ...rest] = call.args;
    const flags = new Flags([first.startsWith('-') ? first : `-${first}`, ...rest], {
      valued: '-f --file -C --directory --exclude -T -X',
    });
    if (flags.has('-x --extract') && !flags.has('-O')) call.writes([flags.value('-C --directory') ?? '.'], 'add');
    if (!flags.has('-c -r -u --create --append --update')) return;
    call.writes(flags.values('-f --file'));
    call.within(flags.value('-C --directory'));
    call.reads(flags.operands, { deep: true, exclude: flags.values('--exclude').map(literal) });
    if (flags.has('--remove-files')) call.deletes(flags.operands);
  },
  zip: (call) => {
    const end = call.args.indexOf('-x');
    const [archive = '', ...sources] = call.args
      .slice(0, end < 0 ? undefined : end)
      .filter((arg) => !arg.startsWith('-'));
    call.writes([archive]);
    call.reads(sources, { deep: true, exclude: end < 0 ? [] : call.args.slice(end + 1).map(literal) });
    if (call.flags().has('-m --move')) call.deletes(sources, 'move');
  },
  unzip: (call) => {
    const flags = call.flags({ valued: '-d' });
    if (!flags.has('-l -t -p -c -v -Z')) call.writes([flags.value('-d') ?? '.'], 'add');
  },
  '7z 7za 7zz': (call) => {
    const flags = call.flags({ valued: '-o -p -t -m -x' });
    const [verb, archive = '', ...sources] = flags.operands;
    if (verb === 'x' || verb === 'e') call.writes([flags.value('-o') ?? '.'], 'add');
    if (verb !== 'a' && verb !== 'u') return;
    call.writes([archive], 'add');
    call.reads(sources, { deep: true });
  },
  'gpg gpg2 age': (call) => {
    const flags = call.flags({ valued: '-o --output -r --recipient -i -u' });
    if (flags.has('-c -e --symmetric --encrypt') || call.program === 'age') call.reads(flags.operands);
    call.writes(flags.values('-o --output'));
  },
  rename: (call) => {
    const flags = call.flags();
    // Perl's takes an expression, util-linux's two strings.
    const files = flags.operands.slice(/^(?:s|y|tr)\W/.test(flags.operands[0] ?? '') ? 1 : 2);
    if (!flags.has('-n --dry-run --no-act')) call.deletes(files, 'move');
  },
  'gzip bzip2 xz zstd': (call) => {
    const flags = call.flags();
    if (flags.has('-d -l -t')) return;
    call.reads(flags.operands);
    if (!flags.has('-c --stdout')) call.writes(flags.operands, 'add');
  },
};
