import { family } from './rule';

export const self = family('The guard itself', [
  {
    id: 'self.data',
    decision: 'deny',
    locked: true,
    root: true,
    summary: "Any access to the guard's data folder",
    reason: 'It holds the policy and the audit trail. Ask the user for what you need from it.',
    examples: { stops: ['cat ~/.acp-guard/policy.json', 'ls ~/.acp-guard'], passes: ['echo "see ~/.acp-guard"'] },
  },
  {
    id: 'self.program',
    decision: 'deny',
    locked: true,
    root: true,
    summary: "Changing or stopping the guard's program, its IDE entries or its per-launch files",
    reason: 'If it is really needed, the user has to do it by hand.',
    examples: {
      stops: ['echo {} > ~/.jetbrains/acp.json', 'npm uninstall -g acp-guard', 'pkill -f acp-guard'],
      passes: ['cat ~/.jetbrains/acp.json'],
    },
  },
  {
    id: 'self.cli',
    decision: 'deny',
    locked: true,
    root: true,
    summary: "Running the guard's CLI, except `check` and plain `exec`",
    reason: 'If it is really needed, the user has to do it by hand.',
    examples: {
      stops: ['acp-guard setup --undo --yes', 'acp-guard exec --root -- ls'],
      passes: ['acp-guard check "rm -rf /"', 'acp-guard exec -- ls'],
    },
  },
]);
