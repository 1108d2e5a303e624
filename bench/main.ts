// npm run bench -- [SUITE…] [--corpus FILE] [--quick]. Each file in suites/ exports `run`.
import { readdirSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import type { SuiteOptions } from './measure';

const { values, positionals } = parseArgs({
  options: { corpus: { type: 'string' }, quick: { type: 'boolean', default: false } },
  allowPositionals: true,
});
const known = readdirSync(join(import.meta.dirname, 'suites')).map((file) => basename(file, '.ts'));
const files = positionals.filter((word) => word.endsWith('.jsonl'));
const named = positionals.filter((word) => !files.includes(word));
const unknown = named.find((name) => !known.includes(name));
if (unknown) {
  console.error(`No suite named ${unknown}. There are: ${known.join(', ')}.`);
  process.exit(2);
}

// Node reads this file at every start, which would hide the differences being measured.
delete process.env.NODE_EXTRA_CA_CERTS;
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`);
for (const name of named.length > 0 ? named : known) {
  const suite: { run(options: SuiteOptions): Promise<void> } = await import(`./suites/${name}.ts`);
  await suite.run({ quick: values.quick, corpus: values.corpus ?? files[0] });
}
