// The environment of the programs that the guard starts.
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { KEY_VARIABLES } from './advisor/key-variables';

export function without(names: readonly string[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const copy = { ...env };
  for (const name of names) delete copy[name];
  return copy;
}

export const withoutOwnSecrets = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => without(KEY_VARIABLES, env);

/** An IDE's PATH lacks a version manager's Node, which `npx` and most agents' scripts look for. */
export function withNodeOnPath(env: NodeJS.ProcessEnv, program: string): NodeJS.ProcessEnv {
  const key = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  const path = env[key]?.split(delimiter) ?? ['/usr/bin', '/bin'];
  const isNew = (folder: string): boolean =>
    !path.includes(folder) && existsSync(join(folder, basename(process.execPath)));
  const beside = isAbsolute(program) ? [dirname(program)].filter(isNew) : [];
  return { ...env, [key]: [...new Set([...beside, ...path, dirname(process.execPath)])].join(delimiter) };
}
