import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startStandIn } from '../../proxy/advisor/stand-in';
import { POLICY_FILE } from '../../proxy/policy/file';
import { type RunningServer, startServer } from '../start';
import { loadSamples } from './samples';

/** A server of sample data, whose data folder lasts as long as the process. */
export async function startDemo(port: number, now?: number): Promise<RunningServer> {
  const folder = mkdtempSync(join(tmpdir(), 'acp-guard-demo-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  // It keeps running, so that the Advisor page has something to try commands on.
  const { settings: advisor } = await startStandIn();
  const policy = `// The demo's own policy. Yours is not touched.\n${JSON.stringify({ advisor }, null, 2)}\n`;
  writeFileSync(join(folder, POLICY_FILE), policy);
  const server = await startServer({ folder, port, demo: true });
  await loadSamples(server.app.db, now);
  return server;
}
