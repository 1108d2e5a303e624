// Reading an IDE's list of agents.
import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { fieldsOf, listOf } from '../../proxy/acp/message';
import { codeOf, messageOf, UserError } from '../../proxy/errors';
import { readIfPresent } from '../../proxy/home';
import { parseJsonc, validate } from '../../proxy/policy/file';
import { type Ide, locationsOn, productFolders, thisMachine } from './locations';

export const SERVERS = 'agent_servers';

const Server = z.object({
  type: z.optional(z.string()),
  command: z.nullish(z.string()),
  args: z.nullish(z.array(z.string())),
  env: z.nullish(z.record(z.string(), z.string())),
});
const ConfigFile = z.object({ [SERVERS]: z.nullish(z.record(z.string(), Server)) });

export interface AgentEntry {
  name: string;
  argv: string[];
  env: Record<string, string>;
}

export interface IdeConfig {
  ide: Ide;
  /** Exactly as it is on disk, with its byte order mark. Undefined if there is no file. */
  text: string | undefined;
  entries: AgentEntry[];
  /** Ids of the agents that the IDE installs and starts by itself, which cannot be wrapped. */
  managed: string[];
}

/** The IDEs that have been used here. If there is none yet, the file that JetBrains IDEs will read. */
export function findIdes(): Ide[] {
  const { jetbrains, zed, settings, registry } = locationsOn(thisMachine());
  const found = [jetbrains, zed].filter(
    (ide) =>
      existsSync(dirname(ide.file)) ||
      (ide === jetbrains && (existsSync(registry) || productFolders(settings).length > 0)),
  );
  return found.length > 0 ? found : [jetbrains];
}

function readExactly(file: string): string | undefined {
  try {
    // Other bytes would be replaced, and then written back.
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    if (error instanceof TypeError) throw new UserError(`${file} is not UTF-8 text. Save it as UTF-8.`);
    throw new UserError(`${file} cannot be read: ${messageOf(error)}.`);
  }
}

function installedFromRegistry(): string[] {
  const { registry } = locationsOn(thisMachine());
  try {
    const { agents, disabledAgents } = fieldsOf(parseJsonc(readIfPresent(registry) ?? '', registry));
    return Object.keys(fieldsOf(agents))
      .filter((key) => !listOf(disabledAgents).includes(key))
      .map((key) => key.replace(/^acp\.registry\./, ''));
  } catch {
    // The file is the IDE's own, and only a source of suggestions.
    return [];
  }
}

export function parseConfig(ide: Ide, text: string | undefined): IdeConfig {
  const value = parseJsonc(text?.replace(/^\uFEFF/, '') ?? '', ide.file) ?? {};
  const servers = validate(ConfigFile, value, ide.file)[SERVERS] ?? {};
  const entries: AgentEntry[] = [];
  const managed: string[] = [];
  for (const [name, server] of Object.entries(servers)) {
    const { type = 'custom', command, args, env } = server;
    if (command && (ide.kind !== 'zed' || type === 'custom')) {
      entries.push({ name, argv: [command, ...(args ?? [])], env: env ?? {} });
    } else if (ide.kind === 'zed') managed.push(name);
  }
  return { ide, text, entries, managed };
}

export function readConfig(ide: Ide): IdeConfig {
  const config = parseConfig(ide, readExactly(ide.file));
  if (ide.kind === 'jetbrains') config.managed.push(...installedFromRegistry());
  return config;
}
