// The built-in rules, as the page lists them.
import { ALLOW_LIST_RULES } from '../../proxy/policy/allow-lists';
import { FAMILIES, type Rule } from '../../proxy/policy/rules';

export interface Listed extends Rule {
  family: string;
  /** Its decision is not its own, but comes from the entries on that tab. */
  setOn?: 'paths' | 'lists';
}

export const CATALOGUE: Listed[] = [
  ...FAMILIES.flatMap(({ title, rules }) =>
    rules.map((rule): Listed => ({ ...rule, family: title, setOn: rule.id === 'policy.path' ? 'paths' : undefined })),
  ),
  ...ALLOW_LIST_RULES.map(
    (rule): Listed => ({ ...rule, family: 'Allow-lists', setOn: 'lists', examples: { stops: [], passes: [] } }),
  ),
];
