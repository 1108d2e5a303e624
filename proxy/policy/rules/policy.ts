import { family } from './rule';

export const policy = family('Your policy', [
  {
    id: 'policy.path',
    decision: 'ask',
    summary: 'A path pattern from the policy or the project, with the decision given there',
    reason: 'The policy protects this path.',
    examples: { stops: [], passes: [] },
  },
  {
    id: 'policy.invalid',
    decision: 'ask',
    summary: "Any action while the project's `.acp-guard.json` cannot be read",
    reason: 'What it protects is unknown until the user fixes it.',
    examples: { stops: [], passes: [] },
  },
  {
    id: 'strict.write',
    decision: 'ask',
    summary: 'Any write, under the `strict` preset',
    reason: 'The strict preset asks before every write.',
    examples: { stops: [], passes: [] },
  },
  {
    id: 'strict.command',
    decision: 'ask',
    summary: 'Any command that is not provably read-only, under the `strict` preset',
    reason: 'The strict preset asks before every command that may change something.',
    examples: { stops: [], passes: [] },
  },
]);
