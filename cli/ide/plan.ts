// What `setup` and `setup --undo` would make of an IDE's file. Nothing here writes.
import { isDeepStrictEqual } from 'node:util';
import { setInJsonc } from '../../server/policy/jsonc';
import { type AgentEntry, type IdeConfig, SERVERS } from '../../server/setup/config';
import { absolute, guardEnvironment, guarded, isInPlace, splitGuarded } from '../../server/setup/launch';
import { entryFor, GUARDED_SUFFIX, nodeFault, type Offer } from '../../server/setup/offers';
import { removeKey, renameKey, setWords, valueAt } from './jsonc-edit';
import type { Change, FileChanges } from './ledger';

export interface Plan {
  /** The new content. Undefined if there should be no file. */
  text: string | undefined;
  changes: FileChanges;
  /** One line for each entry that changes. */
  steps: string[];
  warnings: string[];
}

const startsWith = (words: string[], head: string[]): boolean => head.every((word, at) => words[at] === word);

function setLaunch(text: string, entry: AgentEntry, [command, ...args]: string[]): string {
  const path = [SERVERS, entry.name];
  const edited = command === entry.argv[0] ? text : setInJsonc(text, [...path, 'command'], command);
  return setWords(edited, [...path, 'args'], args);
}

/** The agent's command with its program named as the user had it. */
function asTyped(agent: string[], change: Change | undefined): string[] {
  return change && startsWith(agent, change.resolved)
    ? [change.command, ...agent.slice(change.resolved.length)]
    : agent;
}

function wrap(plan: Plan, entry: AgentEntry): void {
  const { name, argv, env } = entry;
  const launch = splitGuarded(argv);
  const earlier = launch && plan.changes.entries[name];
  const present = launch?.agent ?? argv;
  const typed = asTyped(present, earlier);
  const settled = present.length === 0 || (earlier && isInPlace(present) && !nodeFault(argv));
  const agent = settled ? present : absolute(typed, env.PATH);
  if (!agent) plan.warnings.push(`${name}: cannot find ${typed[0]}. Install it, then run acp-guard setup again.`);

  const wanted = guarded(agent ?? present, launch?.run);
  const missing = Object.entries(guardEnvironment()).filter(([key]) => !(key in env));
  if (isDeepStrictEqual(wanted, argv) && missing.length === 0) return;

  const path = [SERVERS, name];
  const gained = ['args', ...missing.flatMap(([key]) => [`env.${key}`, 'env'])].filter(
    (key) => valueAt(plan.text ?? '', [...path, ...key.split('.')]) === undefined,
  );
  let text = setLaunch(plan.text ?? '', entry, wanted);
  for (const [key, value] of missing) text = setInJsonc(text, [...path, 'env', key], value);
  plan.text = text;
  plan.steps.push(launch ? `Update the paths in ${name}` : `Guard ${name}`);
  const [command = '', ...args] = typed;
  const words = agent ?? present;
  plan.changes.entries[name] = {
    command,
    resolved: words.slice(0, words.length - args.length),
    gained: [...(earlier?.gained ?? []), ...gained],
    offered: earlier?.offered && (isDeepStrictEqual(earlier.offered, present) ? words : earlier.offered),
  };
}

export function planSetup(config: IdeConfig, offers: Offer[], changes: FileChanges): Plan {
  const plan: Plan = { text: config.text, changes: structuredClone(changes), steps: [], warnings: [] };
  for (const entry of config.entries) wrap(plan, entry);
  for (const { name, typed, agent } of offers) {
    if (plan.text === undefined) plan.changes.made = 'file';
    else if (valueAt(plan.text, [SERVERS]) === undefined) plan.changes.made = 'list';
    plan.text = setInJsonc(plan.text ?? '', [SERVERS, name], entryFor(config.ide.kind, agent));
    plan.steps.push(`Add ${name}`);
    const resolved = agent.slice(0, agent.length - typed.length + 1);
    const gained = Object.keys(guardEnvironment()).flatMap((key) => [`env.${key}`, 'env']);
    plan.changes.entries[name] = { command: typed[0] ?? '', resolved, gained, offered: agent };
  }
  return plan;
}

const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;

function unwrap(plan: Plan, entry: AgentEntry, agent: string[], change: Change | undefined): void {
  const path = [SERVERS, entry.name];
  let text = setLaunch(plan.text ?? '', entry, asTyped(agent, change));
  for (const key of change?.gained ?? []) {
    const keyPath = [...path, ...key.split('.')];
    if (key.startsWith('env.') || isEmpty(valueAt(text, keyPath))) text = removeKey(text, keyPath);
  }

  const { type, command, args, ...additions } = valueAt(text, path) as Record<string, unknown>;
  if (isDeepStrictEqual(change?.offered, agent) && isEmpty(additions)) {
    plan.text = removeKey(text, path);
    plan.steps.push(`Remove ${entry.name}`);
    return;
  }
  // An entry that was added and has been edited since stays, under a name that is still true.
  const plain = entry.name.endsWith(GUARDED_SUFFIX) ? entry.name.slice(0, -GUARDED_SUFFIX.length) : undefined;
  const name = plain && [plain, `${plain} (unguarded)`].find((free) => valueAt(text, [SERVERS, free]) === undefined);
  plan.text = name ? renameKey(text, path, name) : text;
  plan.steps.push(`Unguard ${entry.name}${name ? `, as ${name}` : ''}`);
}

export function planUndo(config: IdeConfig, changes: FileChanges): Plan {
  const plan: Plan = { text: config.text, changes: { entries: {} }, steps: [], warnings: [] };
  for (const entry of config.entries) {
    const agent = splitGuarded(entry.argv)?.agent;
    if (!agent) continue;
    // An entry that has been renamed is still known by its command.
    const change =
      changes.entries[entry.name] ??
      Object.values(changes.entries).find(({ resolved, offered }) => !offered && startsWith(agent, resolved));
    if (agent.length > 0) unwrap(plan, entry, agent, change);
    else plan.warnings.push(`${entry.name} names its agent in ACP_TARGET_CMD. Change that entry by hand.`);
  }
  if (changes.made && plan.text !== undefined && plan.steps.length > 0 && isEmpty(valueAt(plan.text, [SERVERS]))) {
    plan.text = removeKey(plan.text, [SERVERS]);
    if (changes.made === 'file' && plan.text.trim() === '{}') plan.text = undefined;
  }
  return plan;
}
