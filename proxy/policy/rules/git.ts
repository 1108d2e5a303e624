import { family } from './rule';

export const git = family('Git', [
  {
    id: 'git.discard',
    decision: 'ask',
    summary: 'Discarding uncommitted edits',
    reason: 'Run `git stash -u` first, which keeps a copy.',
    examples: {
      stops: ['git reset --hard', 'git checkout -- .', 'git restore src/App.kt'],
      passes: ['git stash -u && git reset --hard', 'git checkout -- README.md', 'git restore --staged src/App.kt'],
    },
  },
  {
    id: 'git.clean',
    decision: 'ask',
    summary: 'Deleting untracked files',
    reason: 'Run `git stash -u` instead, which keeps a copy, or name the files that should go.',
    examples: { stops: ['git clean -fd'], passes: ['git clean -n', 'git clean -fdx build'] },
  },
  {
    id: 'git.stash-drop',
    decision: 'ask',
    summary: 'Dropping stashes',
    reason: 'Use `git stash pop` to take the work back, or leave the stash.',
    examples: { stops: ['git stash clear', 'git stash drop'], passes: ['git stash pop'] },
  },
  {
    id: 'git.branch-delete',
    decision: 'ask',
    summary: 'Deleting or resetting a branch whose commits exist nowhere else',
    reason: 'Merge, push or tag it first. `git branch -d` deletes only what is merged.',
    examples: {
      stops: ['git branch -D spike', 'git checkout -B spike main'],
      passes: ['git branch -D merged', 'git branch -d spike', 'git tag old-spike spike && git branch -D spike'],
    },
  },
  {
    id: 'git.force-push',
    decision: 'ask',
    summary: 'Force and mirror pushes',
    reason: "Use `git push --force-with-lease`, which does not overwrite other people's commits.",
    examples: {
      stops: ['git push --force origin main', 'git push origin +main', 'git push --mirror'],
      passes: ['git push --force-with-lease', 'git push -f --dry-run'],
    },
  },
  {
    id: 'git.push-delete',
    decision: 'ask',
    summary: 'Deleting a remote branch or tag',
    reason: 'Others may depend on it. Let the user decide.',
    examples: {
      stops: ['git push origin --delete main', 'git push origin :main'],
      passes: ['git push origin HEAD:main'],
    },
  },
  {
    id: 'git.rewrite',
    decision: 'ask',
    summary: 'Rewriting all history',
    reason: 'Every commit would change. Try it on a fresh clone in a temp folder.',
    examples: {
      stops: ['git filter-branch --tree-filter "rm a" HEAD', 'git filter-repo --path docs --invert-paths'],
      passes: ['git filter-repo --analyze', 'git rebase main'],
    },
  },
  {
    id: 'git.prune',
    decision: 'ask',
    summary: 'Expiring the reflog, or pruning unreachable commits at once',
    reason: 'Plain `git gc` keeps recent work recoverable.',
    examples: { stops: ['git reflog expire --expire=now --all', 'git gc --prune=now'], passes: ['git gc'] },
  },
]);
