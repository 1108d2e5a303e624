// The commands of PowerShell and cmd that destroy, write or show something.
import { join } from '../paths';
import type { Call, Program, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { DOWNLOADED, EVERYTHING, GLOB, literal, UNKNOWN } from '../shell/marks';
import { readWindows, windowsPath } from '../shell/windows';
import { changeFolder } from './builtins';
import { copy, move } from './copying';
import { byName } from './table';

const VALUED =
  '-path -literalpath -filepath -destination -value -filter -include -exclude -erroraction -ea -encoding -itemtype -pattern -outfile -uri -name -newname';
const ANY_NAME = /\/?\uFDD2\*+\uFDD2$/;

/** One word may hold several: a list, `/s/q`, or `-Path:notes`. */
function separated(arg: string): string[] {
  if (/^(?:\/[sqfy]){2,}$/i.test(arg)) return arg.split(/(?=\/)/);
  return /^(-(?:literal)?path):(.+)/i.exec(arg)?.slice(1) ?? arg.split('\n');
}

/** Parameters have any letter case, and cmd's switches start with a slash. */
function parameters(call: Call): { flags: Flags; paths: string[] } {
  const args = call.args.flatMap(separated).map((arg) =>
    /^-[a-z]|^\/[a-z](?::\S*)?$/i.test(arg)
      ? `-${arg
          .slice(1)
          .toLowerCase()
          .replace(/:true$/, '')}`
      : windowsPath(arg),
  );
  const flags = new Flags(args, { valued: VALUED, singleDash: true });
  const named = [...flags.values('-path -literalpath -filepath'), ...flags.operands];
  const paths = named.length > 0 ? named : (call.stdin?.().split('\n').filter(Boolean) ?? []);
  // A drive letter on another platform names some other machine's disk.
  if (call.look.world.platform !== 'win32' && paths.some((path) => /^[a-z]:/i.test(path)))
    call.state = call.on('Windows');
  return { flags, paths };
}

function remove(call: Call): void {
  const { flags, paths } = parameters(call);
  if (flags.has('-whatif')) return;
  const filter = flags.value('-filter -include');
  for (const path of paths.filter((each) => !/^(?:env|variable|alias|function):/i.test(each))) {
    if (/^HK\w+:/i.test(path)) call.hazard('system.destroy', 'deletes the registry key', path);
    else if (filter) call.runs(['find', path.replace(ANY_NAME, '') || '.', '-iname', filter, '-delete']);
    else if (flags.has('-s') && /^[^/]*\uFDD2\.\w+$/.test(path)) call.runs(['find', '.', '-iname', path, '-delete']);
    else call.deletes([path]);
  }
}

function children(call: Call): void {
  const { flags, paths } = parameters(call);
  const [folder = '.', filter = flags.value('-filter -include')] = paths;
  const deep = flags.hasOrStarts('-recurse -r');
  call.uses([folder]);
  if (deep && filter) call.runs(['find', folder, '-iname', filter]);
  else call.prints(folder.includes(GLOB) ? folder : join(folder, filter ?? (deep ? EVERYTHING : `${GLOB}*${GLOB}`)));
}

function transfer(run: typeof copy): Program {
  return (call) => {
    const { flags, paths } = parameters(call);
    if (!flags.has('-whatif')) run(call, new Flags(['-r', '--', ...paths, ...flags.values('-destination -newname')]));
  };
}

function writer(how: 'replace' | 'add'): Program {
  return (call) => {
    const { flags, paths } = parameters(call);
    call.writes(paths.slice(0, 1), flags.has('-append') ? 'add' : how);
  };
}

const windowsProgram = byName({
  'remove-item ri rm del erase rd rmdir': remove,
  'clear-content clc': (call) => call.deletes(parameters(call).paths, 'empty'),
  'get-childitem gci dir ls': children,
  'get-item gi resolve-path': (call) => call.prints(parameters(call).paths.join('\n')),
  'join-path': (call) => call.prints(parameters(call).paths.join('/')),
  'get-location': (call) => call.prints(call.state.cwd),
  // A filter passes on some of its input, and which part cannot be known.
  'where-object where ? select-object select': (call) => {
    call.output = () => (call.stdin?.() ?? UNKNOWN).replace(ANY_NAME, `/${UNKNOWN}`);
  },
  'select-string sls findstr': (call) => {
    const { flags } = parameters(call);
    const pattern = flags.has('-pattern') ? flags.values('-pattern') : flags.operands.splice(0, 1);
    const paths = [...flags.values('-path -literalpath'), ...flags.operands];
    if (!flags.has('-quiet'))
      call.reads(paths, { matching: { pattern: literal(pattern.join('|')), ignoreCase: true } });
  },
  'start-process saps': (call) => {
    const words = call.args.filter(
      (arg, at) => !/^-/.test(arg) || /^-(?:args|argumentlist)$/i.test(call.args[at - 1] ?? ''),
    );
    powershell(call, words.join(' '));
  },
  'icacls takeown': (call) => {
    const { flags, paths } = parameters(call);
    const changes =
      call.program === 'takeown' || call.args.some((arg) => /^\/(?:grant|deny|reset|remove|setowner)/i.test(arg));
    if (changes && flags.has('-t -r')) call.sweeps(paths.slice(0, 1), 'permissions');
  },
  'set-location sl cd chdir push-location pushd': (call) => changeFolder(call, parameters(call).paths[0] ?? '.'),
  'get-content gc type cat': (call) => call.reads(parameters(call).paths),
  'set-content out-file tee-object': writer('replace'),
  'add-content ac new-item ni md mkdir': writer('add'),
  'copy-item cpi copy cp xcopy': transfer(copy),
  'move-item mi move mv rename-item ren': transfer(move),
  robocopy: (call) => {
    const [, destination = ''] = parameters(call).paths;
    if (call.args.some((arg) => /^\/(?:mir|purge)$/i.test(arg)) && !call.args.some((arg) => /^\/l$/i.test(arg)))
      call.deletes([destination]);
  },
  'invoke-webrequest iwr invoke-restmethod irm': (call) => {
    call.writes(parameters(call).flags.values('-outfile'), 'replace', () => DOWNLOADED);
    call.shell.lastUrl = call.args.find((arg) => arg.includes('://'));
    call.prints(DOWNLOADED);
  },
  'invoke-expression iex': (call) => powershell(call, call.args.join(' ') || (call.stdin?.() ?? '')),
  'format-volume clear-disk initialize-disk remove-partition': (call) => {
    if (!parameters(call).flags.has('-whatif')) call.hazard('disk.format', 'erases a disk with', call.text);
  },
  'stop-computer restart-computer clear-recyclebin remove-localuser': (call) =>
    call.hazard('system.destroy', 'runs', call.text),
});

export function windowsProgramFor(name: string): Program | undefined {
  if (/^remove-(?:az|ec2|s3|rds)/.test(name))
    return (call) => call.hazard('cloud.delete', 'deletes resources with', call.text);
  const method = /^\[(?:system\.)?io\.(?:directory|file)\]::(delete|write|append|read)/.exec(name)?.[1];
  if (method === 'delete') return (call) => call.deletes(parameters(call).paths.slice(0, 1));
  if (method === 'read') return (call) => call.reads(parameters(call).paths.slice(0, 1));
  return method ? writer(method === 'write' ? 'replace' : 'add') : windowsProgram(name);
}

function powershell(call: Call, code: string): void {
  if (code.includes(DOWNLOADED)) call.runsDownload();
  else call.shell.nested(() => readWindows(call.shell, code, 'powershell', call.state));
}

/** Bash has taken the backslashes out of unquoted words, so the line is read again as it was written. */
function restOf(call: Call, at: number): string {
  const rest = call.args.slice(at + 1);
  const flag = ` ${call.args[at]} `;
  const start = call.text.indexOf(flag);
  if (start < 0 || (rest.length === 1 && !/\$(?:env:|_)/i.test(call.text))) return rest.join(' ');
  return call.text
    .slice(start + flag.length)
    .replace(/^(["'])(.*)\1$/s, '$2')
    .replace(/\\(?=\$)/g, '');
}

export const windowsShells: Programs = {
  'powershell pwsh': (call) => {
    const encoded = call.args.findIndex((arg) => /^-e(?:c|nc\w*)?$/i.test(arg));
    const at = call.args.findIndex((arg) => /^-c(?:om\w*)?$/i.test(arg));
    if (encoded >= 0) powershell(call, Buffer.from(call.args[encoded + 1] ?? '', 'base64').toString('utf16le'));
    else if (at >= 0 && call.args[at + 1] !== '-') powershell(call, restOf(call, at));
    else if (!call.args.some((arg) => /^-f(?:ile)?$/i.test(arg)))
      powershell(call, call.stdin?.() ?? call.args.at(-1) ?? '');
  },
  cmd: (call) => {
    const at = call.args.findIndex((arg) => /^\/\/?[ck]$/i.test(arg));
    if (at >= 0) call.shell.nested(() => readWindows(call.shell, restOf(call, at), 'cmd', call.state));
  },
};
