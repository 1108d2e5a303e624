// Asks git whether a command that throws work away would find any.
import { askGit, type Change, changesIn, repositoryOf, requireGit, submodulesOf } from '../look/git';
import { compilePatterns } from '../look/ignore-files';
import type { Look } from '../look/look';
import { below, parentOf } from '../paths';
import type { RuleId } from '../rules';
import { count, list } from '../text';
import { type Discard, type Finding, type GitWork, UNKNOWN } from './effect';
import { describeLoss, lossAt, missedFiles } from './loss';
import { isProtected, isScratch } from './write';

type Work<Of> = Extract<GitWork, { of: Of }>;

const RULES: Record<GitWork['of'], { rule: RuleId; atStake: string }> = {
  edits: { rule: 'git.discard', atStake: 'uncommitted edits' },
  worktree: { rule: 'git.discard', atStake: "a worktree's uncommitted work" },
  submodules: { rule: 'git.discard', atStake: 'uncommitted work in submodules' },
  untracked: { rule: 'git.clean', atStake: 'untracked files' },
  stash: { rule: 'git.stash-drop', atStake: 'stashed work' },
  branch: { rule: 'git.branch-delete', atStake: 'commits that only a branch holds' },
  unreachable: { rule: 'git.prune', atStake: 'the commits that only the reflog can bring back' },
};

const isKnown = (word: string): boolean => !word.includes(UNKNOWN);
const lines = (output: string = ''): string[] => output.split('\n').filter(Boolean);

function lostEdits({ path, saved }: Discard, { pathspecs, staged, revision }: Work<'edits'>, look: Look): Change[] {
  if (saved === 'all') return [];
  const changes = changesIn(path, look, pathspecs.every(isKnown) ? pathspecs : []);
  const edits = saved ? [] : changes.filter(({ state }) => state === 'edited' || (staged && state === 'staged'));
  const untracked = changes.filter(({ state }) => state === 'untracked');
  if (!revision || revision === 'HEAD' || edits.length > 0 || untracked.length === 0) return edits;
  // An untracked file is overwritten where the revision has a file of that name.
  const listing = ['ls-tree', '-rz', '--name-only', '--full-tree', '--end-of-options', revision];
  const incoming = new Set(askGit(path, listing, look)?.split('\0'));
  const top = repositoryOf(path, look) ?? path;
  return untracked
    .flatMap((change) => missedFiles(change, change.path, look))
    .filter((file) => incoming.has(below(file.path, top)));
}

function lostUntracked({ path, saved }: Discard, work: Work<'untracked'>, look: Look): Change[] {
  const states = { no: ['untracked'], too: ['untracked', 'ignored'], only: ['ignored'] }[work.ignored];
  const named = work.pathspecs.length > 0 && work.pathspecs.every(isKnown);
  const spared = compilePatterns(work.except.join('\n'));
  const top = repositoryOf(path, look) ?? path;
  return changesIn(path, look, named ? work.pathspecs : ['.'])
    .filter(({ state }) => states.includes(state) && !(saved === 'all' && state === 'untracked'))
    .filter((change) => work.folders || named || look.kind(change.path) !== 'folder')
    .flatMap((change) => missedFiles(change, change.path, look))
    .filter((file) => !spared.ignores(below(file.path, top)));
}

function lostStashes({ path, saved }: Discard, { entry }: Work<'stash'>, look: Look): string | undefined {
  if (saved && changesIn(path, look).some(({ state }) => state !== 'ignored'))
    return 'the work that it has just stashed';
  const stashes = lines(
    askGit(path, ['rev-list', '--walk-reflogs', '--no-commit-header', '--format=%H %s', 'refs/stash', '--'], look),
  );
  const index = entry === undefined ? undefined : /^(?:stash@\{)?(\d+)\}?$/.exec(entry)?.[1];
  const dropped = index === undefined ? stashes : stashes.slice(Number(index), Number(index) + 1);
  const titles = dropped.map((line) => `"${line.slice(line.indexOf(' ') + 1)}"`);
  return dropped.length > 0 ? `${count(dropped.length, 'stash')} (${list(titles, 3)})` : undefined;
}

function lostCommits(path: string, { names, keptBy }: Work<'branch'>, look: Look): string | undefined {
  if (!names.every(isKnown)) return 'branches that are only known when it runs';
  const others = [...names.map((name) => `--exclude=${name}`), '--branches', '--remotes', '--tags'];
  const tips = names.map((name) => `refs/heads/${name}`);
  const keeper = keptBy && isKnown(keptBy) && !keptBy.startsWith('-') ? [keptBy] : [];
  const lost = lines(
    requireGit(path, ['rev-list', '--ignore-missing', ...tips, '--not', ...others, ...keeper, '--'], look),
  );
  return lost.length > 0 ? `${count(lost.length, 'commit')} that only ${list(names)} holds` : undefined;
}

function lostFiles(discard: Discard, top: string, look: Look): Change[] {
  const { work, path } = discard;
  if (work.of === 'edits') return lostEdits(discard, work, look);
  if (work.of === 'untracked') return lostUntracked(discard, work, look);
  const trees = work.of === 'submodules' ? submodulesOf(top, look) : top === path ? [top] : [];
  return trees.flatMap((tree) => lossAt(tree, parentOf(tree), look));
}

export function judgeDiscard(discard: Discard, look: Look): Finding | undefined {
  const { path, work } = discard;
  const { rule, atStake } = RULES[work.of];
  if (isScratch(path, look)) return undefined;
  if (!isKnown(path)) return { rule, what: `discards ${atStake} in a repository that cannot be looked at` };
  const top = look.world.disk ? repositoryOf(path, look) : path;
  if (!top || look.kind(path) === 'missing') return undefined;
  const target = work.of === 'branch' ? `${top} ${work.names.join(' ')}` : top;
  if (work.of === 'unreachable') return { rule, target, what: `discards ${atStake}` };
  if (!look.world.disk) return { rule, target, what: `discards ${atStake}, if there are any`, unknown: true };
  if (work.of === 'stash' || work.of === 'branch') {
    const lost = work.of === 'stash' ? lostStashes(discard, work, look) : lostCommits(path, work, look);
    return lost ? { rule, target, what: `discards ${lost}` } : undefined;
  }
  const loss = lostFiles(discard, top, look);
  if (loss.length === 0) return undefined;
  const what = `discards ${describeLoss(loss, look)}`;
  const guarded = work.of === 'untracked' ? loss.find((file) => isProtected(file.path, look)) : undefined;
  if (!guarded) return { rule, target, what };
  return { rule: 'path.protected', target: guarded.path, what: `${what}, and ${look.show(guarded.path)} is protected` };
}
