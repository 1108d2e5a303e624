import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';

const VIEW = {
  tab: parseAsStringLiteral(['rules', 'paths', 'exceptions', 'lists', 'history', 'file']).withDefault('rules'),
  q: parseAsString.withDefault(''),
  sort: parseAsStringLiteral(['family', 'hits']).withDefault('family'),
  rule: parseAsString,
  try: parseAsString.withDefault(''),
  as: parseAsStringLiteral(['command', 'write', 'read']).withDefault('command'),
  /** The project to try it in. */
  in: parseAsString.withDefault(''),
};

export const usePolicyUrl = () => useQueryStates(VIEW);
