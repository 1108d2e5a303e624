#!/usr/bin/env node
// Starts the bundled program from the bytecode that the build saved, since an IDE and every `exec` wait for it.
// Another version of Node rejects that cache and compiles the source.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const cache = join(__dirname, 'program.cache');

export const script = new Script(readFileSync(join(__dirname, 'program.js'), 'utf8'), {
  filename: 'acp-guard/program.js',
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
script.runInThisContext()(require, __dirname);
