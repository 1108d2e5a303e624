// Reading an agent's own settings, and adding to them without losing any.
import { homedir } from 'node:os';
import { type ParseError, parse } from 'jsonc-parser';
import { type Fields, fieldsOf, isObject, listOf } from '../acp/message';
import { readFile } from '../disk';
import { UserError } from '../errors';

/** A hook is held for as long as the user takes to answer. */
export const HOOK_TIMEOUT_S = 86_400;

export const homeOf = (env: NodeJS.ProcessEnv): string => env.HOME ?? homedir();

/** Empty for a file that cannot be read: the agent will complain of that itself. */
export function readText(file: string): string {
  return readFile(file)?.replace(/^\uFEFF/, '') ?? '';
}

export function readSettings(file: string): Readonly<Fields> {
  return fieldsOf(parse(readText(file)));
}

export function settingsInVariable(env: NodeJS.ProcessEnv, name: string): Fields {
  const errors: ParseError[] = [];
  const settings: unknown = parse(env[name]?.trim() || '{}', errors, { allowTrailingComma: true });
  if (errors.length === 0 && isObject(settings)) return settings;
  throw new UserError(`${name} is not a JSON object, so the guard cannot add its hook to it. Correct or unset it.`);
}

/** The user's hooks, then the guard's. Claude and Codex share this layout. */
export function withHook(hooks: unknown, handler: Fields): Fields & { PreToolUse: unknown[] } {
  const own = fieldsOf(hooks);
  return { ...own, PreToolUse: [...listOf(own.PreToolUse), { matcher: '.*', hooks: [handler] }] };
}

/** Keeps calls to the hook, and their token, away from a company's HTTP proxy. */
export function withLoopback(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const add = (hosts: string | undefined): string =>
    hosts === '*' ? hosts : [hosts || [], '127.0.0.1'].flat().join(',');
  return { ...env, NO_PROXY: add(env.NO_PROXY ?? env.no_proxy), no_proxy: add(env.no_proxy ?? env.NO_PROXY) };
}
