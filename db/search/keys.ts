// The keys of the search language. Pure, so the browser may import it.
import { Answer, Gate, Layer, Opinion, Outcome, RecordedAction, SessionInfo } from '../../proxy/audit/schema';
import { Decision } from '../../proxy/policy/action';
import { EVENT_TYPES } from '../event';

interface KeyInfo {
  /** What it looks at: the event's shape, its session, its indexed text, its time or its id. */
  of: 'shape' | 'session' | 'text' | 'time' | 'id';
  help: string;
  /** Every value that it takes. Without this list it takes any. */
  values?: readonly string[];
}

const kinds = RecordedAction.def.options.flatMap((option) => option.shape.kind.def.values);
const sources = [...SessionInfo.shape.source.def.innerType.options, 'server'];

const keys = {
  decision: { of: 'shape', help: 'The verdict', values: Decision.options },
  outcome: { of: 'shape', help: 'What came of the action', values: Outcome.options },
  rule: { of: 'shape', help: 'The rule that decided' },
  layer: { of: 'shape', help: 'Who had the last word', values: Layer.options },
  type: { of: 'shape', help: 'The type of event', values: EVENT_TYPES },
  kind: { of: 'shape', help: 'The kind of action', values: kinds },
  gate: { of: 'shape', help: 'Where the action was met', values: Gate.options },
  answer: { of: 'shape', help: "The user's answer", values: Answer.options },
  advisor: { of: 'shape', help: "The advisor's opinion", values: Opinion.shape.outcome.options },
  code: { of: 'shape', help: "A notice's code" },
  level: { of: 'shape', help: "A notice's level", values: ['info', 'warning'] },
  project: { of: 'session', help: "The project's folder, or just its name" },
  agent: { of: 'session', help: 'The agent' },
  person: { of: 'session', help: 'Who ran it' },
  ide: { of: 'session', help: 'The IDE' },
  host: { of: 'session', help: 'The machine' },
  model: { of: 'session', help: "The agent's model" },
  source: { of: 'session', help: 'Where the session came from', values: sources },
  coverage: { of: 'session', help: 'Whether the agent could act unseen', values: ['strong', 'weak'] },
  session: { of: 'session', help: "A session's id" },
  event: { of: 'id', help: "An event's id" },
  command: { of: 'text', help: 'Words in the command' },
  path: { of: 'text', help: 'Part of a path that the action touches' },
  since: { of: 'time', help: 'From this time: 15m, 2h, 7d, today, 2026-03-01' },
  until: { of: 'time', help: 'Before this time' },
} as const satisfies Record<string, KeyInfo>;

export type SearchKey = keyof typeof keys;
export type KeyOf<Of extends KeyInfo['of']> = {
  [Key in SearchKey]: (typeof keys)[Key]['of'] extends Of ? Key : never;
}[SearchKey];

export const SEARCH_KEYS: Record<SearchKey, KeyInfo> = keys;
export const KEY_NAMES = Object.keys(keys) as SearchKey[];

export const isKeyOf = <Of extends KeyInfo['of']>(key: SearchKey | undefined, of: Of): key is KeyOf<Of> =>
  key !== undefined && keys[key].of === of;

/** The fields of an event that make its shape. */
export const SHAPE_KEYS = KEY_NAMES.filter((key) => isKeyOf(key, 'shape'));

const ALIASES = new Map<string, SearchKey>([
  ['after', 'since'],
  ['before', 'until'],
  ['verdict', 'decision'],
]);

export function keyNamed(name: string): SearchKey | undefined {
  const lower = name.toLowerCase();
  return KEY_NAMES.find((key) => key === lower) ?? ALIASES.get(lower);
}
