// The advisor's key: from the environment, or from the data folder.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { privateFolder, readIfPresent, writeAtomically } from '../home';
import { parseJson } from './json';
import { KEY_VARIABLES } from './key-variables';
import type { Service } from './service';

const KEY_FILE = 'advisor-key.json';
const StoredKey = z.object({ provider: z.string(), url: z.string(), key: z.string() });

export interface Key {
  value: string;
  source: (typeof KEY_VARIABLES)[number] | 'stored';
}

/** A stored key serves only the service that it was given for, so a change of policy cannot send it elsewhere. */
export function findKey(folder: string, service: Service, env: NodeJS.ProcessEnv = process.env): Key | undefined {
  for (const source of KEY_VARIABLES) {
    const value = env[source]?.trim();
    if (value && (source !== 'TYPESAFE_API_KEY' || service.provider === 'typesafe')) return { value, source };
  }
  const stored = parseJson(StoredKey, readIfPresent(join(folder, KEY_FILE)));
  if (stored?.provider !== service.provider || stored.url !== service.url) return undefined;
  return { value: stored.key, source: 'stored' };
}

export function storeKey(folder: string, { provider, url }: Service, key: string): void {
  writeAtomically(join(privateFolder(folder), KEY_FILE), `${JSON.stringify({ provider, url, key })}\n`);
}

export function removeKey(folder: string): void {
  rmSync(join(folder, KEY_FILE), { force: true });
}
