// Where Gemini CLI keeps what its user and the machine's administrator have set.
import { join } from 'node:path';
import type { Fields } from '../acp/message';
import { homeOf, readSettings } from './settings';

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};
export const SYSTEM_FOLDER = SYSTEM_FOLDERS[process.platform] ?? '/etc/gemini-cli';

export const userFolder = (env: NodeJS.ProcessEnv): string => join(env.GEMINI_CLI_HOME ?? homeOf(env), '.gemini');

export function geminiSettings(env: NodeJS.ProcessEnv): Readonly<Fields>[] {
  return [
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? join(SYSTEM_FOLDER, 'settings.json'),
    join(userFolder(env), 'settings.json'),
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH ?? join(SYSTEM_FOLDER, 'system-defaults.json'),
  ].map(readSettings);
}

/** The values of an option that may be repeated and takes lists with commas. */
export function argumentsOf(argv: string[], option: string): string[] {
  return argv
    .flatMap((word, at) =>
      word === `--${option}`
        ? (argv[at + 1] ?? [])
        : word.startsWith(`--${option}=`)
          ? word.slice(option.length + 3)
          : [],
    )
    .flatMap((list) => list.split(','))
    .map((value) => value.trim());
}
