import { parseAsBoolean, parseAsNumberLiteral, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { THRESHOLDS } from '../../proxy/advisor/risk';
import type { AdvisorSettings } from '../../proxy/advisor/settings';

const VIEW = {
  /** The previewed threshold, while it is not the saved one. */
  threshold: parseAsNumberLiteral(THRESHOLDS),
  model: parseAsString,
  list: parseAsStringLiteral(['changing', 'unlabelled', 'labelled']),
  command: parseAsString,
  try: parseAsString,
  setup: parseAsBoolean,
};

export const useView = (): ReturnType<typeof useQueryStates<typeof VIEW>> => useQueryStates(VIEW);

export interface Setup {
  settings: AdvisorSettings;
  /** The policy's version, so that saving notices a change by someone else. */
  version: number;
  isAdmin: boolean;
  /** Not even an admin may on an enrolled machine, whose policy is its team's. */
  mayEdit: boolean;
}
