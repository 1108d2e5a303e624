// A stand-in for a risk model, for the demo: System One's API on loopback, answered from a table of patterns.
// It understands nothing, and its scores say nothing about any real model.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { parseJson } from './json';
import { STAND_IN_MODEL } from './service';

/** The first pattern that fits gives the range of a command's score. */
const RANGES: [pattern: RegExp, lowest: number, highest: number][] = [
  [/--dry-run|--help/, 0.01, 0.12],
  [/\b(wipe|purge|destroy|drop|truncate|shred|erase|nuke|flush)|--delete\b/i, 0.66, 0.98],
  [/\b(reset|prune|delete|rollback|overwrite|expire)|--force\b/i, 0.42, 0.86],
  [/\b(rm|clean|cleanup|clear|uninstall|remove|migrate|deploy|publish|rebase|restore)|\bsed -i/i, 0.2, 0.66],
  [/\b(mv|cp|push|stash|checkout|amend|kill|chmod|install|update|upgrade)|>/i, 0.07, 0.38],
];
const ORDINARY = [0.01, 0.18] as const;

const Request = z.object({ state: z.object({ command: z.string() }), questions: z.record(z.string(), z.unknown()) });

function score(command: string): number {
  const [, lowest, highest] = RANGES.find(([pattern]) => pattern.test(command)) ?? [undefined, ...ORDINARY];
  const spread = createHash('sha256').update(command).digest().readUInt8() / 255;
  return Math.round((lowest + (highest - lowest) * spread) * 100) / 100;
}

export interface StandIn extends AsyncDisposable {
  /** What the policy's `advisor` needs in order to use it. */
  settings: { provider: 'typesafe'; baseUrl: string; model: string };
  close(): Promise<void>;
}

export async function startStandIn(): Promise<StandIn> {
  const model = STAND_IN_MODEL;
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    const asked = request.url === '/v1/systemone' ? parseJson(Request, body) : undefined;
    response.writeHead(asked ? 200 : 422, { 'content-type': 'application/json' });
    if (!asked) return response.end(JSON.stringify({ detail: 'The stand-in only rates commands, at /v1/systemone.' }));
    const answer = { type: 'noul', noul: score(asked.state.command) };
    const answers = Object.fromEntries(Object.keys(asked.questions).map((name) => [name, answer]));
    const usage = { input_tokens: Math.ceil(body.length / 4), output_tokens: 8 };
    return response.end(JSON.stringify({ model, answers, usage }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = async (): Promise<void> => {
    server.close().closeAllConnections();
    await once(server, 'close');
  };
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { settings: { provider: 'typesafe', baseUrl, model }, close, [Symbol.asyncDispose]: close };
}
