// Policy files: reading them, and following changes.
import { unwatchFile, watch, watchFile } from 'node:fs';
import { join } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod/mini';
import en from 'zod/v4/locales/en.js';
import { messageOf, UserError } from '../errors';
import { readIfPresent } from '../home';
import { Policy } from './schema';

export const POLICY_FILE = 'policy.json';
/** The team server's last policy. Where it exists it replaces the machine's own. */
export const TEAM_POLICY_FILE = 'team-policy.json';

const SETTLE_MS = 30;
const POLL_MS = 500;

/** Parses JSON as people type it, with comments and trailing commas. An error names the line and column. */
export function parseJsonc(text: string, file: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return value;
  const lines = text.slice(0, error.offset).split('\n');
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  throw new UserError(`${file} is not valid JSON at ${place}: ${cause.toLowerCase()}.`);
}

/** Checks a value from a file against its schema. An error names each bad key. */
export function validate<Schema extends z.ZodMiniType>(schema: Schema, value: unknown, file: string): z.infer<Schema> {
  const result = schema.safeParse(value, { error: en().localeError });
  if (result.success) return result.data;
  if (result.error.issues.filter((issue) => mendCase(value, issue)).length > 0) return validate(schema, value, file);
  const faults = result.error.issues.map(({ path, message }) =>
    path.length ? `${path.join('.')}: ${message}` : message,
  );
  throw new UserError(`${file} is not valid. ${faults.join('. ')}.`);
}

/** Respells a choice that was typed in another letter case, and says whether it did. */
function mendCase(root: unknown, issue: z.core.$ZodIssue): boolean {
  const key = issue.path.at(-1);
  if (issue.code !== 'invalid_value' || key === undefined) return false;
  const parent = issue.path.slice(0, -1).reduce((value, step) => Reflect.get(value, step), root as object);
  const typed: unknown = Reflect.get(parent, key);
  const meant = typeof typed === 'string' && issue.values.find((choice) => choice === typed.toLowerCase());
  return Boolean(meant) && Reflect.set(parent, key, meant);
}

export function parsePolicy(text: string, file: string = POLICY_FILE): Policy {
  return validate(Policy, parseJsonc(text, file) ?? {}, file);
}

/** The policy in force on this machine. */
export function loadPolicy(dataFolder: string): Policy {
  for (const name of [TEAM_POLICY_FILE, POLICY_FILE]) {
    const file = join(dataFolder, name);
    const text = readIfPresent(file);
    if (text !== undefined) return parsePolicy(text, file);
  }
  return Policy.parse({});
}

export interface LivePolicy {
  /** The last good policy. */
  readonly current: Policy;
  close(): void;
}

/** Follows the policy in an existing data folder. A bad file throws now; later it is only reported. */
export function watchPolicy(dataFolder: string, onBadFile: (message: string) => void): LivePolicy {
  const names = [POLICY_FILE, TEAM_POLICY_FILE];
  let timer: NodeJS.Timeout | undefined;
  let lastFault: string | undefined;
  const reload = (): void => {
    try {
      live.current = loadPolicy(dataFolder);
      lastFault = undefined;
    } catch (error) {
      if (lastFault !== messageOf(error)) onBadFile(messageOf(error));
      lastFault = messageOf(error);
    }
  };
  // Editors save in several steps, so wait for the last.
  const changed = (): void => {
    clearTimeout(timer);
    timer = setTimeout(reload, SETTLE_MS).unref();
  };

  const watching = new AbortController();
  try {
    const options = { persistent: false, signal: watching.signal };
    watch(dataFolder, options, (_change, name) => names.includes(name ?? '') && changed()).on('error', changed);
  } catch {
    // IDEs use up the system's watches. Polling is only slower.
  }
  // Only polling follows a link, and a folder that was deleted and made again.
  for (const name of names) watchFile(join(dataFolder, name), { persistent: false, interval: POLL_MS }, changed);
  const close = (): void => {
    watching.abort();
    for (const name of names) unwatchFile(join(dataFolder, name), changed);
  };
  const live = { current: loadPolicy(dataFolder), close };
  return live;
}
