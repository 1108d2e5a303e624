// Programs that run other programs, here or on another machine.
import type { Call, Program, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { DOWNLOADED, UNKNOWN, withGlobs } from '../shell/marks';
import { assign, type State, silence } from '../shell/state';

interface Wrapper {
  /** Its flags that take a value. */
  valued?: string;
  /** How many operands of its own come before the command. */
  skip?: number;
  /** The flags whose value is shell code. */
  code?: string;
  /** The flags that name the folder to run in. */
  folder?: string;
  /** It adds nothing to what the command does. */
  harmless?: boolean;
}

/** Runs the command that follows the wrapper's own flags, operands and `NAME=value` words. */
function wrapper({
  valued = '',
  skip = 0,
  code = '',
  folder = '',
  harmless,
}: Wrapper = {}): (call: Call, args?: string[]) => void {
  const syntax = { valued: `${valued} ${code} ${folder}`, leading: true };
  return (call, args = call.args) => {
    const own = new Flags(args, syntax);
    const rest = skip > 0 ? new Flags(own.operands.slice(skip), syntax) : own;
    call.within(own.value(folder));
    const start = rest.operands.findIndex((word) => !/^\w+=|^-$/.test(word));
    const settings = rest.operands.slice(0, start < 0 ? undefined : start).map((word) => word.split(/=(.*)/s));
    const state = settings.reduce((sofar, [name = '', value = '']) => assign(sofar, name, [value]), call.state);
    const argv = rest.operands.slice(settings.length);
    const script = own.value(code) ?? rest.value(code);
    if (script === undefined) call.runs(argv, state);
    else call.evaluates([script, ...argv].join(' '), state);
    call.harmless = Boolean(harmless) && settings.length === 0;
  };
}

/** A program that is a wrapper only under one of its subcommands. */
function under(subcommand: string, options: Wrapper = {}): Program {
  const run = wrapper(options);
  return (call) => {
    const { operands } = call.flags({ valued: `${options.valued ?? ''} ${options.folder ?? ''}`, leading: true });
    if (operands[0] === subcommand) run(call, operands.slice(1));
  };
}

/** Runs what is piped or redirected into a shell. */
function runsInput(call: Call, state: State = call.state): void {
  const code = call.stdin?.();
  if (code === undefined) return;
  if (code.includes(DOWNLOADED)) call.runsDownload();
  else if (code.split('\n').some((line) => line.trimStart().startsWith(UNKNOWN))) {
    call.hazard('shell.opaque', 'pipes commands that cannot be worked out into', call.program);
  }
  call.evaluates(code, state, silence);
}

function shell(call: Call): void {
  const flags = new Flags(
    call.args.map((arg) => arg.replace(/^\+(?=[a-zO]+$)/, '-')),
    { valued: '-o -O --rcfile --init-file', leading: true },
  );
  const [first, ...rest] = flags.operands;
  if (flags.has('-n --version')) return;
  if (flags.has('-c --command')) {
    call.evaluates(
      flags.value('--command') ?? first ?? '',
      assign(assign(call.state, '0', rest.slice(0, 1)), '@', rest.slice(1)),
    );
    call.harmless = !flags.has('-i --rcfile --init-file');
  } else if (first === undefined || first === '-' || first === '/dev/stdin' || flags.has('-s')) runsInput(call);
  else {
    // A script that the command itself wrote is part of the command. One on the disk is not.
    const code = call.files.written.get(call.path(first))?.();
    if (code) call.evaluates(code, assign(call.state, '@', rest));
  }
}

function xargs(call: Call): void {
  const flags = call.flags({
    valued: '-I -J -n -P -L -s -d -E -a --arg-file --max-args --max-procs --delimiter',
    leading: true,
  });
  const file = flags.value('-a --arg-file');
  const placeholder = flags.value('-I -J --replace') ?? (flags.has('-i --replace') ? '{}' : undefined);
  const text = file ? call.files.content(file, call.state) : (call.stdin?.() ?? UNKNOWN);
  const items = text.split(placeholder || flags.has('-0 --null -d') ? '\n' : /\s+/).filter(Boolean);
  const argv = flags.operands.length > 0 ? flags.operands : ['echo'];
  if (!placeholder || items.length === 0)
    call.runs([...argv.filter((arg) => arg !== placeholder), ...items], call.state, silence);
  else
    for (const item of items)
      call.runs(
        argv.map((arg) => arg.replaceAll(placeholder, () => item)),
        call.state,
        silence,
      );
  call.harmless = true;
}

function parallel(call: Call): void {
  const { operands } = call.flags({ valued: '-j --jobs -n -N', leading: true });
  const at = operands.indexOf(':::');
  const items = at < 0 ? (call.stdin?.() ?? UNKNOWN).split('\n').filter(Boolean) : operands.slice(at + 1);
  const code = operands.slice(0, at < 0 ? undefined : at).join(' ');
  for (const item of items) call.evaluates(code.includes('{}') ? code.replaceAll('{}', () => item) : `${code} ${item}`);
}

/** Runs words on another machine, whose shell joins them and parses them again. */
export function runsThere(call: Call, words: string[], state: State): void {
  if (words.length > 0) call.evaluates(words.join(' '), state);
  else runsInput(call, state);
}

function ssh(call: Call): void {
  const syntax = { valued: '-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w', leading: true };
  const [host = '', ...rest] = call.flags(syntax).operands;
  runsThere(call, new Flags(rest, syntax).operands, call.on(host, '~'));
}

const runPackage = wrapper({
  valued: '-p --package -w --workspace --filter --from --with --python --spec',
  code: '-c --call',
});

/** `npx pkg@1` runs `pkg`. */
function packageRunner(call: Call, args: string[] = call.args): void {
  runPackage(
    call,
    args.map((arg) => arg.replace(/^([a-z][\w-]*)@[\w.^~]+$/, '$1')),
  );
}

function packageManager(call: Call): void {
  const flags = call.flags({ valued: '-C --dir --prefix --cwd --filter -F -w --workspace', leading: true });
  const [subcommand = '', ...rest] = flags.operands;
  const argv = /^run(?:-script)?$/.test(subcommand) ? rest : flags.operands;
  const [script = ''] = argv;
  call.within(flags.value('-C --dir --cwd'));
  if (/^(?:exec|x|dlx)$/.test(subcommand)) packageRunner(call, rest);
  else if (subcommand === 'unpublish' && !rest.includes('--dry-run'))
    call.hazard('cloud.delete', 'unpublishes', rest.join(' ') || 'the package');
  else if (/^(?:un\w*|rm|remove|r|i|install|add|up\w*|link|global)$/.test(subcommand)) {
    const isGlobal = subcommand === 'global' || call.flags().has('-g --global');
    if (isGlobal && rest.some((name) => /^acp-guard(?:@|$)/.test(name)))
      call.hazard('self.program', 'replaces or removes', 'acp-guard');
  } else if (/^(?:db|database|prisma|migrate):(?:drop|reset|wipe|fresh|nuke)$/.test(script)) {
    // A script's inside cannot be seen, but some names say enough.
    call.hazard('db.destroy', 'runs the script', script);
  } else if (call.program !== 'npm' && !/^(?:test|patch|info|init|set|format)$/.test(script)) call.runs(argv);
}

const SUDO = { valued: '-u --user -g --group -h -p -C -r -t -T -U', folder: '-D --chdir' };

export const wrappers: Programs = {
  'sudo doas pkexec run0 gsudo': (call) => {
    const flags = call.flags({ valued: `${SUDO.valued} ${SUDO.folder}`, leading: true });
    const isCode = flags.operands.length === 0 || /\s/.test(flags.operands[0] ?? '');
    if (isCode && flags.has('-i -s --login --shell')) runsThere(call, flags.operands, call.state);
    else if (flags.has('-e --edit')) call.writes(flags.operands, 'add');
    else wrapper(SUDO)(call);
  },
  'su runuser': (call) => {
    const code = call.flags({ valued: '-c --command -s -u' }).value('-c --command');
    // Android's su takes all that follows `-c` as the command.
    if (code && call.state.remote && call.args.includes('-c'))
      call.evaluates(call.args.slice(call.args.indexOf('-c') + 1).join(' '));
    else if (code) call.evaluates(code);
    else if (call.args.includes('--')) call.runs(call.args.slice(call.args.indexOf('--') + 1));
    else if (call.state.remote && call.args.length > 1) call.runs(call.args.slice(1));
    else runsInput(call);
  },
  env: wrapper({ valued: '-u --unset -P', code: '-S --split-string', folder: '-C --chdir', harmless: true }),
  'command builtin': (call) => {
    const flags = call.flags({ leading: true });
    if (flags.has('-v -V')) call.prints(flags.operands.join('\n'));
    else call.next = call.runs(flags.operands);
    call.harmless = true;
  },
  'exec busybox toybox noglob nocorrect': wrapper({ valued: '-a', harmless: true }),
  'nice stdbuf ionice': wrapper({ valued: '-n --adjustment -i -o -e -c', harmless: true }),
  'timeout gtimeout': wrapper({ valued: '-s --signal -k --kill-after', skip: 1, harmless: true }),
  'nohup setsid caffeinate unbuffer chronic fakeroot proxychains proxychains4 torsocks xvfb-run winpty shx cross-env systemd-run unshare firejail valgrind arch':
    wrapper(),
  time: wrapper({ valued: '-f -o --output --format' }),
  'strace ltrace sshpass dotenv env-cmd nsenter': wrapper({ valued: '-e -o -p -s -t' }),
  'flock chroot taskset chrt gosu su-exec faketime': wrapper({
    valued: '-w --timeout',
    skip: 1,
    code: '-c --command',
  }),
  'script nix-shell sg': (call) =>
    call.evaluates(call.flags({ valued: '-c --command --run' }).value('-c --command --run') ?? ''),
  'watch concurrently hyperfine entr': (call) => {
    const { operands } = call.flags({ valued: '-n --interval -w --warmup --runs', leading: true });
    for (const code of /watch|entr/.test(call.program) ? [operands.join(' ')] : operands) call.evaluates(code);
  },
  tmux: (call) => {
    const [subcommand = '', ...rest] = call.flags({ valued: '-s -t -n -c -L -S -x -y' }).operands;
    if (/^(?:new|split|send|run)/.test(subcommand))
      call.evaluates(rest.filter((key) => !/^(?:Enter|C-m)$/.test(key)).join(' '));
  },
  screen: wrapper({ valued: '-S' }),
  'at batch': (call) => runsInput(call),
  'sh bash zsh dash ksh ash fish mksh csh tcsh': shell,
  xargs,
  parallel,
  ssh,
  wsl: (call) => {
    const flags = call.flags({ valued: '-d --distribution -u --user --cd --unregister', leading: true });
    const argv = flags.operands.map(withGlobs);
    // Relative paths and /mnt/c are this machine's. The rest lies on the distribution's own disk.
    const isInside = argv.slice(1).some((word) => /^\/(?!mnt\/|$)/.test(word));
    if (argv.length === 1) call.evaluates(argv.join());
    else if (argv.length > 0) call.runs(argv, isInside ? call.on('wsl') : call.state);
  },
  'microk8s k3s k0s': wrapper(),
  'npx bunx pnpx uvx': (call) => packageRunner(call),
  'npm pnpm yarn bun': packageManager,
  'uv poetry pipenv pdm hatch rye pipx conda mamba micromamba pixi devbox': under('run', {
    valued: '-n --name -p --python --with --extra --group --project --package --env-file --spec',
    folder: '--directory',
  }),
  'bundle rbenv pyenv asdf composer': under('exec'),
  direnv: under('exec', { skip: 1 }),
  'mise op aws-vault infisical nix dotenvx doppler': (call) => {
    const at = call.args.findIndex((arg) => /^(?:--|-c|--command)$/.test(arg));
    if (at >= 0 && (call.program !== 'mise' || call.args[0] !== 'run')) call.runs(call.args.slice(at + 1));
  },
  'acp-guard acp-guard.js': (call) => {
    const [subcommand, ...rest] = call.args;
    const flags = new Flags(rest, { leading: true, valued: '-c' });
    // Another data folder or other roots would mean another policy.
    const isPlain =
      !flags.has('--root') && ![...call.state.variables.keys()].some((name) => /^(?:ACP_|HOME$)/.test(name));
    call.understood = true;
    if (subcommand === 'exec' && isPlain) call.runs(flags.has('-c') ? ['sh', ...rest] : flags.operands);
    else if (subcommand !== 'check') call.hazard('self.cli', 'runs', `acp-guard ${subcommand ?? ''}`.trim());
  },
  'pkill killall': (call) => {
    if (call.args.some((arg) => /acp-?guard/i.test(arg))) call.hazard('self.program', 'stops', 'acp-guard');
  },
};
