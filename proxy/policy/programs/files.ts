// Programs that delete, write and download files, or change their permissions.
import { join, nameOf } from '../paths';
import { isStream } from '../places';
import type { Call, Program, Programs } from '../shell/call';
import { DOWNLOADED, EVERYTHING, isKnown, literal, withGlobs } from '../shell/marks';

/** The files that a patch changes. */
export function patchedFiles(patch: string = ''): string[] {
  return [...patch.matchAll(/^(?:\+\+\+ (?:b\/)?|--- a\/|\*\*\* (?:Add|Update|Delete) File: )([^\t\n]+)/gm)].map(
    ([, path = '']) => path,
  );
}

function permissions(call: Call): void {
  const flags = call.flags({ valued: call.program === 'setfacl' ? '-m -x' : '' });
  // In `chmod -x file` the mode looks like a flag.
  const hasSetting =
    !flags.has('--reference') && call.program !== 'setfacl' && !call.args.some((arg) => /^-[rwxXsti]+$/.test(arg));
  const paths = flags.operands.slice(hasSetting ? 1 : 0);
  call.sweeps(
    flags.hasOrStarts('-R --recursive') ? paths : paths.filter((path) => path.endsWith(EVERYTHING)),
    'permissions',
  );
  for (const path of call.state.remote ? [] : paths.flatMap((word) => call.files.expand(word, call.state))) {
    // Making a key private, as ssh demands, harms nothing.
    const isTightening = /^0?[467]00$/.test(flags.operands[0] ?? '') && /\/\.(?:ssh|env)|\.(?:pem|jks|key)$/.test(path);
    call.emit(isTightening ? { kind: 'use', path } : { kind: 'write', path, how: 'add' });
  }
}

/** A program that makes the file that one of these flags names. */
function makes(output: string): Program {
  return (call) => call.writes(call.flags({ valued: output, singleDash: true }).values(output));
}

const CURL = {
  valued: `-o --output -d --data --data-binary --data-raw --data-urlencode --data-ascii --json -F --form -T --upload-file -H --header -X
    --request -u --user -A -e -b -c --cookie-jar -D --dump-header -w -m -x -K -E --cert --key --cacert --url --output-dir --max-time --retry --proto`,
};
const WGET = {
  valued: '-O --output-document -P --directory-prefix -o --post-file --body-file --header --method -t -T -U',
};

function download(call: Call): void {
  const isCurl = call.program === 'curl';
  const flags = call.flags(isCurl ? CURL : WGET);
  const urls = [...flags.values('--url'), ...flags.operands].map(literal);
  const [url = ''] = urls;
  const attached = flags
    .values('-d --data --data-binary --data-urlencode --data-ascii --json -F --form -H')
    .flatMap((value) => /^[\w[\].-]*=?[@<]([^;]+)/.exec(value)?.[1] ?? []);
  const local = urls.flatMap((each) => /^file:\/\/(.*)/i.exec(each)?.[1] ?? []);
  call.reads([...attached, ...local, ...flags.values(isCurl ? '-T --upload-file' : '--post-file --body-file')]);
  const outputs = flags.values(isCurl ? '-o --output' : '-O --output-document');
  const keepsName = isCurl ? flags.has('-O --remote-name') : outputs.length === 0 && !flags.has('--spider');
  const named = join(flags.value('-P --directory-prefix --output-dir') ?? '.', nameOf(url.replace(/[?#].*/s, '')));
  call.writes(keepsName ? [named] : outputs, 'replace', () => DOWNLOADED);
  call.shell.lastUrl = url || undefined;
  call.prints(DOWNLOADED);
  const isLocal = /^(?:\w+:\/\/)?(?:localhost|127\.|0\.0\.0\.0|\[::1\])/.test(url);
  if (flags.value('-X --request --method')?.toUpperCase() !== 'DELETE') return;
  if (/:(?:9200|5984)\/[^/]+\/?$/.test(url)) call.hazard('db.destroy', 'deletes the index or database', url);
  else if (!isLocal && isKnown(url.slice(0, 1))) call.hazard('cloud.delete', 'deletes', url);
}

export const files: Programs = {
  'rm grm unlink': (call) => {
    const flags = call.flags();
    if (flags.has('--help --version')) return;
    if (flags.has('--no-preserve-root')) call.hazard('rm.no-preserve-root', 'switches off the protection of', '/');
    call.deletes(flags.operands, 'remove', flags.hasOrStarts('-r -R --recursive'));
  },
  'rimraf del-cli premove srm wipe': (call) => call.deletes(call.flags().operands.map(withGlobs)),
  'trash trash-put': (call) => call.deletes(call.flags().operands, 'move'),
  gio: (call) => /^(?:trash|remove)$/.test(call.args[0] ?? '') && call.deletes(call.flags().operands.slice(1)),
  shred: (call) => call.deletes(call.flags({ valued: '-n -s --iterations --size' }).operands, 'empty'),
  truncate: (call) => {
    const flags = call.flags({ valued: '-s --size -r --reference' });
    if (!/^[+>]/.test(flags.value('-s --size') ?? '')) call.deletes(flags.operands, 'empty', false);
    call.writes(flags.operands, 'add');
  },
  dd: (call) => {
    const named = (key: string): string[] =>
      call.args.flatMap((arg) => (arg.startsWith(key) ? arg.slice(key.length) : []));
    call.reads(named('if='));
    if (named('if=').some(isStream)) call.deletes(named('of='), 'empty', false);
    call.writes(named('of='));
  },
  mkdir: (call) => call.makesFolders(call.flags({ valued: '-m --mode' }).operands),
  touch: (call) => call.writes(call.flags({ valued: '-d -t -r --date' }).operands, 'add', () => ''),
  'tee sponge': (call) => {
    const flags = call.flags();
    call.writes(flags.operands, flags.has('-a --append') ? 'add' : 'replace', call.stdin);
    if (/< ?\/dev\/null/.test(call.text) && !flags.has('-a --append')) call.deletes(flags.operands, 'empty', false);
    if (call.stdin) call.output = call.stdin;
  },
  'vi vim nvim nano ed ex emacs dos2unix unix2dos': (call) =>
    call.writes(
      call.flags({ valued: '-c -u --cmd' }).operands.filter((word) => !word.startsWith('+')),
      'add',
    ),
  'patch apply_patch': (call) => {
    const flags = call.flags({ valued: '-p -i -d -o' });
    const patch = flags.has('-i') ? call.files.content(flags.value('-i') ?? '', call.state) : call.stdin?.();
    const named = call.program === 'patch' ? flags.operands.slice(0, 1) : patchedFiles(call.args[0]);
    if (!flags.has('--dry-run')) call.writes([...named, ...patchedFiles(patch)], 'add');
  },
  'chmod chown chgrp chattr setfacl': permissions,
  'go gcc g++ cc c++ clang clang++ rustc swiftc pandoc dot esbuild': makes('-o --output --outfile'),
  'pg_dump pg_dumpall': makes('-f --file'),
  'mysqldump mariadb-dump': makes('-r --result-file'),
  'mongodump mongoexport': makes('-o --out'),
  'ffmpeg magick convert': (call) =>
    call.args.length > 1 && call.writes(call.args.slice(-1).filter((word) => /^[^-:][^:]*\.\w+$/.test(word))),
  'curl wget': download,
  'http https xh': (call) => {
    call.reads(call.flags().operands.flatMap((item) => /^[\w-]*:?=?@(.+)/.exec(item)?.[1] ?? []));
    call.prints(DOWNLOADED);
  },
  sd: (call) => call.flags().has('-p --preview') || call.writes(call.flags().operands.slice(2), 'add'),
  'prettier biome eslint': (call) => {
    const flags = call.flags({ valued: '-c --config --ignore-path --config-path' });
    if (flags.has('-w --write --fix')) call.writes(flags.operands, 'add');
  },
  'ssh-keygen': (call) => {
    const flags = call.flags({ valued: '-f -t -b -C -N -R -F' });
    if (!flags.has('-l -y -F -R -e')) call.writes([flags.value('-f') ?? join(call.look.world.home, '.ssh/id')]);
  },
  openssl: (call) => {
    const flags = call.flags({ valued: '-in -out -keyout', singleDash: true });
    const showsInput = /^(?:base64|enc|rsa|ec|pkey|pkcs8|pkcs12)$/.test(flags.operands[0] ?? '');
    if (showsInput && !flags.has('-pubout -noout -nokeys -export')) call.reads(flags.values('-in'));
    call.writes(flags.values('-out -keyout'));
  },
  keytool: (call) => {
    const flags = call.flags({ valued: '-keystore', singleDash: true });
    if (flags.has('-delete -genkey -genkeypair -storepasswd -keypasswd')) call.writes(flags.values('-keystore'), 'add');
  },
};
