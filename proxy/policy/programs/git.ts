// Git, by subcommand. What a command would discard is only named here; the rules then ask git whether there is any.
import { askGit, changesIn } from '../look/git';
import { listedBy } from '../look/ignore-files';
import { join, nameOf } from '../paths';
import { isSecretFile } from '../secrets';
import type { Call, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { isKnown, literal, UNKNOWN } from '../shell/marks';
import type { State } from '../shell/state';
import { words } from '../text';
import { printsRepository } from './builtins';
import { move } from './copying';
import { patchedFiles } from './files';
import { search } from './readers';

/** `shell` is the state outside of `-C`. */
type Subcommand = (call: Call, args: string[], shell: State) => void;

const READ_ONLY =
  words(`status log diff show blame annotate shortlog describe rev-parse rev-list ls-files ls-tree cat-file
  merge-base name-rev show-ref show-branch for-each-ref diff-tree diff-index count-objects check-ignore check-attr cherry
  range-diff whatchanged version`);
const LISTING =
  /^(?:branch(?: (?:-[avr]+|--(?:all|list|show-current|remotes|merged|no-merged)))*|tag(?: -l| --list)?|remote(?: -v| get-url \w+)?|(?:stash|worktree) list|reflog|config (?:--get [\w.]+|--list|-l))$/;
/** Settings whose value git runs, or reads more settings from. */
const RUNS =
  /^(?:core\.(?:hookspath|fsmonitor|sshcommand|pager|editor|askpass)|alias\.|include|credential\..*helper|(?:filter|diff|merge)\..*\.(?:clean|smudge|process|textconv|command|driver)|diff\.external|init\.templatedir)/i;

function discardsEdits(call: Call, pathspecs: string[], staged: boolean, revision?: string): void {
  call.discards({ of: 'edits', pathspecs: pathspecs.map(literal), staged, revision });
}

function dropsBranches(call: Call, branches: string[], keptBy?: string): void {
  const { kept, renamed } = call.state;
  const names = branches.filter((name) => !kept?.includes(name)).map((name) => renamed?.get(name) ?? name);
  if (names.length > 0) call.discards({ of: 'branch', names, keptBy });
}

/** What follows an `&&` finds these branches safe. */
function keeps(call: Call, shell: State, branches: string[]): void {
  call.next = { ok: [{ ...shell, kept: [...(shell.kept ?? []), ...branches] }], failed: [shell] };
}

const checkout: Subcommand = (call, args) => {
  const flags = new Flags(args, { valued: '-b -B -c -C --orphan --force-create --conflict' });
  const { operands, beforeDashes } = flags;
  const [first] = operands;
  dropsBranches(call, flags.values('-B -C --force-create'), first ?? 'HEAD');
  // Taking one side of a conflict loses nothing that the two commits do not hold.
  if (flags.has('--ours --theirs -p --patch')) return;
  const isPath = (word: string): boolean =>
    word !== literal(word) ||
    /^[.:]|\*/.test(word) ||
    (call.look.world.disk ? call.look.kind(call.path(word)) !== 'missing' : /\.[a-z]+$|\/$/i.test(word));
  const switches = call.args.includes('switch') || flags.has('-b -B --orphan');
  const paths = switches ? [] : operands.slice(beforeDashes ?? (first !== undefined && isPath(first) ? 0 : 1));
  const revision = paths.length < operands.length ? first : undefined;
  if (revision && revision !== 'HEAD') call.writes(paths, 'add');
  if (paths.length > 0 || flags.hasOrStarts('-f --force --discard-changes --pathspec-from-file')) {
    discardsEdits(call, paths, revision !== undefined || paths.length === 0, revision);
  }
};

const push: Subcommand = (call, args, shell) => {
  const flags = new Flags(args, { valued: '-o --push-option --repo --receive-pack' });
  if (flags.hasOrStarts('-n --dry-run')) return;
  const [remote = 'origin', ...refs] = flags.operands;
  const target = (chosen: string[]): string => [remote, ...chosen.map((ref) => ref.replace(/^[+:]/, ''))].join(' ');
  const forced = refs.filter((ref) => ref.startsWith('+'));
  const deleted = flags.hasOrStarts('-d --delete --prune') ? refs : refs.filter((ref) => /^\+?:./.test(ref));
  const mirrors = call.args.some((arg) => /^remote\..+\.(?:mirror(?:=true)?$|push=\+)/.test(arg));
  if (mirrors || flags.hasOrStarts('-f --force --mirror'))
    call.hazard('git.force-push', 'may overwrite commits on', target(refs));
  else if (forced.length > 0) call.hazard('git.force-push', 'may overwrite commits on', target(forced));
  if (deleted.length > 0 || flags.has('--prune')) call.hazard('git.push-delete', 'deletes from', target(deleted));
  else keeps(call, shell, refs);
};

const stash: Subcommand = (call, args, shell) => {
  const flags = new Flags(args, { valued: '-m --message' });
  const [verb = 'push', ...rest] = flags.operands;
  if (verb === 'drop' || verb === 'clear')
    call.discards({ of: 'stash', entry: verb === 'drop' ? (rest[0] ?? '0') : undefined });
  else if (verb === 'pop' || verb === 'apply') call.becomes({ ...shell, saved: undefined });
  else if (
    (verb === 'save' || (verb === 'push' && rest.length === 0)) &&
    !flags.has('-p --patch -S --staged') &&
    call.state === shell
  ) {
    call.becomes({ ...shell, saved: flags.has('-u -a --include-untracked --all') ? 'all' : (shell.saved ?? 'edits') });
  }
};

const branch: Subcommand = (call, args, shell) => {
  const flags = new Flags(args, { valued: '-u --set-upstream-to --sort --format' });
  const [name = '', start] = flags.operands;
  const forced = flags.hasOrStarts('-f --force');
  if (flags.has('-r --remotes')) return;
  if (/^(?:--(?:no-)?merged(?: [\w/.-]+)?)?$/.test(args.join(' ')) && isKnown(call.state.cwd) && !call.state.remote) {
    const listing = ['for-each-ref', '--format=%(refname:short)', 'refs/heads', ...args];
    call.output = () => askGit(call.state.cwd, listing, call.look) ?? UNKNOWN;
  }
  if (flags.has('-D') || (forced && flags.hasOrStarts('-d --delete'))) dropsBranches(call, flags.operands);
  else if (flags.has('-M -C')) dropsBranches(call, [start ?? name], start ? name : 'HEAD');
  else if (forced) dropsBranches(call, [name], start ?? 'HEAD');
  else if (start && flags.has('-m --move'))
    call.becomes({ ...shell, renamed: new Map(shell.renamed).set(start, name) });
  else if (start) keeps(call, shell, [start]);
};

/** Only a file that is named is judged: `git show HEAD:.env`, `git diff -- .env`. */
const show: Subcommand = (call, args) => {
  const flags = new Flags(args, { valued: '--output -n -S -G -L' });
  call.writes(flags.values('--output'));
  if (flags.has('--stat --name-only --name-status --numstat --quiet')) return;
  const paths = flags.operands.map((word) => word.slice(word.indexOf(':') + 1));
  const mayBeTracked = (path: string): boolean =>
    /[./]/.test(path) &&
    !path.includes('..') &&
    !(flags.operands.includes(path) && listedBy('.gitignore', call.path(path), false, call.look));
  call.reads(flags.has('--no-index') ? paths : paths.filter(mayBeTracked));
};

const rewrite: Subcommand = (call, args) => {
  if (args.some((arg) => /^--(?:analyze|dry-run|version)$/.test(arg)) || call.look.isTemporary(call.state.cwd)) return;
  call.hazard('git.rewrite', 'rewrites the whole history of', call.state.cwd);
};

const listFiles: Subcommand = (call, args) => {
  const flags = new Flags(args);
  const { look, state } = call;
  const pathspecs = flags.operands.map(literal);
  if (state.remote || !isKnown(state.cwd + args.join()) || flags.has('-m -d -i -s')) return;
  const others = flags.has('--exclude-standard') ? ['untracked'] : ['untracked', 'ignored'];
  call.output = flags.has('-o --others')
    ? () =>
        changesIn(state.cwd, look, pathspecs)
          .flatMap((change) => (others.includes(change.state) ? change.path : []))
          .join('\n')
    : () => askGit(state.cwd, ['ls-files', '-z', '--', ...pathspecs], look)?.replaceAll('\0', '\n') ?? UNKNOWN;
};

const SUBCOMMANDS: Record<string, Subcommand> = {
  checkout,
  switch: checkout,
  push,
  stash,
  branch,
  show,
  diff: show,
  blame: show,
  'cat-file': show,
  log: (call, args, shell) => new Flags(args).has('-p -u --patch') && show(call, args, shell),
  lfs: (call, args, shell) =>
    /^migrate (?:import|export)/.test(args.join(' ')) && !args.includes('--no-rewrite') && rewrite(call, args, shell),
  fetch: (call, args) => {
    const flags = new Flags(args);
    const forced = flags.operands.slice(1).filter((ref) => ref.startsWith('+') || flags.has('-f --force'));
    dropsBranches(
      call,
      forced.flatMap((ref) => /:(?:refs\/heads\/|(?!refs\/))(.+)/.exec(ref)?.[1] ?? []),
    );
  },
  'filter-branch': rewrite,
  'filter-repo': rewrite,
  'ls-files': listFiles,
  grep: (call, args) => search(call, 'git', args),
  reset: (call, args) => {
    const flags = new Flags(args);
    if (flags.hasOrStarts('--hard')) discardsEdits(call, [], true, flags.operands[0]);
  },
  'read-tree': (call, args) => args.includes('--reset') && args.includes('-u') && discardsEdits(call, [], true),
  'checkout-index': (call, args) =>
    new Flags(args).has('-f --force') && discardsEdits(call, new Flags(args).operands, false),
  restore: (call, args) => {
    const flags = new Flags(args, { valued: '-s --source' });
    const staged = flags.hasOrStarts('-S --staged');
    if ((staged && !flags.hasOrStarts('-W --worktree')) || flags.has('--ours --theirs -p --patch')) return;
    const revision = flags.value('-s --source');
    if (revision && revision !== 'HEAD') call.writes(flags.operands, 'add');
    discardsEdits(call, flags.operands, staged, revision);
  },
  clean: (call, args) => {
    const flags = new Flags(args, { valued: '-e --exclude' });
    if (flags.hasOrStarts('-n --dry-run -i --interactive')) return;
    const ignored = flags.has('-X') ? 'only' : flags.has('-x') ? 'too' : 'no';
    const except = flags.values('-e --exclude').map(literal);
    call.discards({
      of: 'untracked',
      pathspecs: flags.operands.map(literal),
      folders: flags.has('-d'),
      ignored,
      except,
    });
  },
  rm: (call, args) => {
    const flags = new Flags(args);
    if (flags.has('--cached -n --dry-run')) return;
    // It removes only tracked files, and without force only those that have no edits.
    call.writes(flags.operands, 'add');
    if (flags.has('-f --force')) discardsEdits(call, flags.operands, true);
  },
  mv: (call, args) => args.includes('-n') || move(call, new Flags(args)),
  apply: (call, args) => {
    const flags = new Flags(args, { valued: '-p' });
    if (flags.has('--check --stat --numstat --cached')) return;
    const patches = flags.operands.map((file) => call.files.content(file, call.state));
    const patch = [...patches, call.stdin?.()].join('\n');
    call.writes(patchedFiles(patch), 'add');
    // `git diff | git apply -R` takes the edits back.
    const isOwnDiff = call.shell.analysis.invocations.at(-2)?.args[0] === 'diff' && !isKnown(patch);
    if (flags.has('-R --reverse') && isOwnDiff) discardsEdits(call, [], false);
  },
  add: (call, args, shell) => {
    const flags = new Flags(args);
    // Forcing an ignored secret in copies it into the history.
    if (flags.has('-f --force')) call.reads(flags.operands.filter((word) => isSecretFile(word)));
    if (/^(?:-A|--all|\.)$/.test(args.join(' '))) call.becomes({ ...shell, addedAll: call.state === shell });
  },
  commit: (call, args, shell) => {
    const flags = new Flags(args, { valued: '-m --message -F -C -c' });
    const saved = shell.addedAll ? 'all' : flags.has('-a --all') ? 'edits' : undefined;
    call.understood = true;
    if (saved && call.state === shell && flags.operands.length === 0 && !flags.has('--dry-run'))
      call.next = { ok: [{ ...shell, saved }], failed: [shell] };
  },
  merge: (call, args, shell) =>
    args.includes('--squash') || keeps(call, shell, new Flags(args, { valued: '-m' }).operands),
  tag: (call, args, shell) =>
    args.includes('-d') || keeps(call, shell, new Flags(args, { valued: '-m' }).operands.slice(1)),
  'update-ref': (call, args) => {
    const [ref = '', value] = new Flags(args, { valued: '-m' }).operands;
    if (ref === 'refs/stash' && args.includes('-d')) call.discards({ of: 'stash' });
    else if (ref.startsWith('refs/heads/'))
      dropsBranches(call, [ref.slice('refs/heads/'.length)], args.includes('-d') ? undefined : value);
  },
  reflog: (call, args) => {
    const expires = args[0] === 'expire' && args.some((arg) => /^--expire(?:-unreachable)?=(?:now|all|0)/.test(arg));
    if ((expires || /^(?:delete|drop)$/.test(args[0] ?? '')) && !new Flags(args).has('-n --dry-run'))
      call.discards({ of: 'unreachable' });
  },
  gc: (call, args) => args.some((arg) => /^--prune=(?:now|all)$/.test(arg)) && call.discards({ of: 'unreachable' }),
  prune: (call, args) => new Flags(args).has('-n --dry-run') || call.discards({ of: 'unreachable' }),
  worktree: (call, args) => {
    const flags = new Flags(args, { valued: '-b -B' });
    const [verb, path = ''] = flags.operands;
    if (verb === 'add') call.files.makeFolder(call.path(path));
    if (verb === 'remove' && flags.has('-f --force')) call.discards({ of: 'worktree' }, path);
  },
  submodule: (call, args) => {
    const flags = new Flags(args);
    if (flags.operands[0] === 'foreach') {
      const code = new Flags(args.slice(args.indexOf('foreach') + 1), { leading: true }).operands.join(' ');
      call.evaluates(code, { ...call.state, cwd: join(call.state.cwd, UNKNOWN) });
    } else if (flags.has('-f --force') && /^(?:deinit|update)$/.test(flags.operands[0] ?? ''))
      call.discards({ of: 'submodules' });
  },
  rebase: (call, args) =>
    new Flags(args, { valued: '-x --exec' }).values('-x --exec').map((code) => call.evaluates(code)),
  bisect: (call, args) => args[0] === 'run' && call.runs(args.slice(1)),
  clone: (call, args) => {
    const [url = '', folder] = new Flags(args, { valued: '-b --branch --depth -o -c --config --filter --reference -j' })
      .operands;
    call.makesFolders([folder ?? nameOf(url).replace(/\.git$/, '')]);
  },
  init: (call, args) => call.makesFolders(new Flags(args, { valued: '-b --initial-branch' }).operands),
  config: (call, args) => {
    const flags = new Flags(args, { valued: '-f --file --type' });
    const [key = '', value] = flags.operands.slice(/^(?:set|unset)$/.test(flags.operands[0] ?? '') ? 1 : 0);
    const changes =
      (value !== undefined && !flags.has('--get --get-all --get-regexp')) ||
      args.some((arg) => /^(?:--)?unset/.test(arg));
    const runs =
      RUNS.test(key) &&
      (!/^alias\./.test(key) || value?.startsWith('!')) &&
      !/^(?:cat|less|true|vim?|nano)$/.test(value ?? '');
    if (changes && runs && !call.look.isTemporary(call.state.cwd))
      call.hazard('path.settings', 'changes what git runs, with', key);
  },
  credential: (call, args) => args[0] === 'fill' && call.hazard('secret.print', 'prints', 'a git credential'),
  'rev-parse': (call, args) => {
    if (args.includes('--show-toplevel')) printsRepository(call);
    else if (args.some((arg) => /^--(?:absolute-)?git(?:-common)?-dir$/.test(arg))) printsRepository(call, '/.git');
  },
};

function git(call: Call): void {
  const shell = call.state;
  const flags = call.flags({ valued: '-C -c --git-dir --work-tree --namespace --config-env', leading: true });
  const [name = '', ...args] = flags.operands;
  for (const folder of [...flags.values('-C'), flags.value('--work-tree') ?? shell.variables.get('GIT_WORK_TREE')?.[0]])
    call.within(folder);
  if (call.state !== shell) call.state = { ...call.state, saved: undefined };
  if (args[0] === '--help' || args[0] === '-h') return;
  const alias = flags
    .values('-c')
    .find((setting) => setting.startsWith(`alias.${name}=`))
    ?.split(/=(.*)/s)[1];
  if (alias) call.evaluates([alias.startsWith('!') ? alias.slice(1) : `git ${alias}`, ...args].join(' '));
  else if (Object.hasOwn(SUBCOMMANDS, name)) SUBCOMMANDS[name]?.(call, args, shell);
  const looks =
    READ_ONLY.includes(name) || LISTING.test(flags.operands.join(' ')) || (name === 'grep' && call.harmless);
  call.harmless =
    looks &&
    call.args.every(isKnown) &&
    !flags.has('-c --config-env --exec-path --git-dir') &&
    !args.some((arg) => /^--(?:ou|op|ext-d|textc|filters)/.test(arg));
}

export const versionControl: Programs = {
  'git hub': git,
  'git-filter-repo bfg': (call) => rewrite(call, call.args, call.state),
  'hg svn': (call) => {
    const line = call.args.join(' ');
    if (/^(?:revert|purge|strip|up\w* .*(?:-C|--clean))\b/.test(line))
      call.hazard('git.discard', 'discards uncommitted work in', call.state.cwd);
  },
};
