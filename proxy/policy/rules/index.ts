// Every built-in rule. Pure data, which the browser may import.
import { catastrophes } from './catastrophes';
import { files } from './files';
import { git } from './git';
import { policy } from './policy';
import type { Rule } from './rule';
import { self } from './self';
import { services } from './services';
import { unreadable } from './unreadable';

export type { Rule };

export const FAMILIES = [catastrophes, self, files, git, services, unreadable, policy];

/** `default` is the id of a verdict that no rule had a part in. */
export type RuleId = (typeof FAMILIES)[number]['rules'][number]['id'] | 'default';

export const RULES: Rule[] = FAMILIES.flatMap((family): Rule[] => family.rules);

const byId = new Map(RULES.map((rule) => [rule.id, rule]));

export function ruleById(id: string): Rule | undefined {
  return byId.get(id);
}
