// The operating system's sandbox, through @anthropic-ai/sandbox-runtime. A process can have only one.
import { spawnSync } from 'node:child_process';
import { appendFileSync, chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { quote } from '../acp/command-line';
import { without } from '../environment';
import { messageOf, UserError } from '../errors';
import type { Launch } from '../relay/child';
import { TREE_MARK, TREE_VARIABLE } from '../relay/process-tree';
import type { FileRules } from './files';
import { type Address, matches, split } from './hosts';
import type { SandboxSettings } from './settings';

const LINUX = process.platform === 'linux';
const SELF_TEST_MS = 30_000;

export interface BoundaryOptions {
  files: FileRules;
  settings: SandboxSettings;
  /** The sandbox's TMPDIR. */
  temp: string;
  /** An empty file, alone in its folder or with other files of this launch, that the sandbox can only read. */
  portsFile: string;
  /** Ports on this machine's loopback that programs may reach without knowing of a proxy. */
  ports: number[];
  /** True, or the reason why not. */
  mayConnect(address: Address): Promise<true | string>;
  onRefusedWrite(operation: string, path: string): void;
}

export interface Boundary {
  /** At `ownPorts`, 127.0.0.1 stays the sandbox's own. */
  wrap(launch: Launch, ownPorts?: number[]): Promise<Launch>;
  /** Adds to `ports`, and says whether that is news. */
  openPorts(ports: number[]): boolean;
}

/** If it throws, nothing is left to lower. */
export async function raiseBoundary(options: BoundaryOptions): Promise<Boundary> {
  try {
    return await raise(options);
  } catch (error) {
    await lowerBoundary();
    throw error;
  }
}

async function raise(options: BoundaryOptions): Promise<Boundary> {
  if (!LINUX && process.platform !== 'darwin')
    throw cannotStart('it needs Linux or macOS. Use WSL 2, or the runtime "wrapper"');
  const { settings, temp, portsFile } = options;
  const masked = Object.keys(settings.credentials);
  const keyHosts = Object.values(settings.credentials).flat();
  const config = configOf(options);

  const filter = async ({ host, port = 0 }: { host: string; port?: number }) => {
    const answer = await options.mayConnect({ host, port });
    // TLS is opened only where a key must be put in. Elsewhere programs see the real certificate, as Java insists.
    const passedOver = config.network.tlsTerminate?.excludeDomains;
    const getsKey = keyHosts.some((pattern) => matches(pattern, { host, port }));
    if (passedOver) settle(passedOver, host.toLowerCase(), !getsKey);
    return answer === true || ({ allow: false, reason: answer } as const);
  };

  try {
    await elsewhere(dirname(portsFile), temp, () => SandboxManager.initialize(config, filter, true));
  } catch (error) {
    throw cannotStart(`${messageOf(error)}. Install ${LINUX ? 'bubblewrap, socat and ripgrep' : 'ripgrep'}`);
  }
  let reported = SandboxManager.getSandboxViolationStore().getTotalCount();
  SandboxManager.getSandboxViolationStore().subscribe((violations) => {
    const total = SandboxManager.getSandboxViolationStore().getTotalCount();
    const line = total > reported ? violations.at(-1)?.line : undefined;
    reported = total;
    const [, operation, path] =
      /\bdeny(?:\(\d+\))? (?!network|http-request|file-read)(\S+) (\/.*)/.exec(line ?? '') ?? [];
    if (operation && path) options.onRefusedWrite(operation, path);
  });

  const open = new Set<number>();
  chmodSync(portsFile, 0o600);
  const boundary: Boundary = {
    async wrap({ argv, env }, ownPorts = []) {
      const script = [...(LINUX ? loopbackBridge(portsFile, ownPorts) : []), `exec ${argv.map(quote).join(' ')}`].join(
        '\n',
      );
      const wrapped = await elsewhere(dirname(portsFile), temp, () => SandboxManager.wrapWithSandboxArgv(script));
      // The sandbox's own processes must not hold the keys either: the agent can read their environment.
      return {
        argv: wrapped.argv,
        env: { ...without(masked, env), NODE_USE_ENV_PROXY: '1', CLAUDE_CODE_TMPDIR: temp },
      };
    },
    openPorts(ports) {
      const added = ports.filter((port) => !open.has(port) && open.add(port));
      if (added.length > 0) appendFileSync(portsFile, added.map((port) => `${port}\n`).join(''));
      return added.length > 0;
    },
  };

  const [program = '', ...args] = (await boundary.wrap({ argv: ['true'], env: process.env })).argv;
  const { status, stderr } = spawnSync(program, args, {
    encoding: 'utf8',
    timeout: SELF_TEST_MS,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  if (status !== 0) {
    const remedy = /seccomp/.test(stderr)
      ? "Set sandbox.allowUnixSockets, which also exposes sockets such as Docker's"
      : 'It needs user namespaces: on Ubuntu, give bwrap an AppArmor profile that allows them';
    throw cannotStart(`${stderr.trim() || 'its self-test did not finish'}. ${remedy}`);
  }
  boundary.openPorts(options.ports);
  return boundary;
}

export const lowerBoundary = (): Promise<void> => SandboxManager.reset();

function configOf({ files, settings, ports }: BoundaryOptions): SandboxRuntimeConfig {
  const literal = (paths: string[]) => paths.map((path) => ({ path, literal: true as const }));
  const credentials = Object.entries(settings.credentials);
  const envVars = credentials.map(([name, hosts]) => ({
    name,
    mode: 'mask' as const,
    injectHosts: hosts.map((pattern) => split(pattern).host),
  }));
  return {
    filesystem: {
      allowWrite: literal(files.writable),
      denyWrite: literal(files.readOnly),
      denyRead: literal(files.hidden),
    },
    // With nothing listed, every connection comes to `mayConnect`, and can be recorded.
    network: {
      allowedDomains: [],
      deniedDomains: [],
      allowAllUnixSockets: settings.allowUnixSockets,
      allowLocalPorts: ports,
      ...(envVars.length > 0 && { tlsTerminate: { excludeDomains: [] } }),
    },
    credentials: { envVars },
  };
}

/**
 * On Linux the sandbox has a loopback of its own. `localhost` keeps meaning that one, so that the agent can test the
 * servers that it starts, while `127.0.0.1` goes out through the proxy. For programs that ignore proxies, each port
 * in the file is also carried out by a listener inside.
 */
function loopbackBridge(portsFile: string, ownPorts: number[]): string[] {
  const inside = ['localhost', ...ownPorts.map((port) => `127.0.0.1:${port}`)].join(',');
  const proxy = `PROXY:127.0.0.1:127.0.0.1:$port,proxyport=3128,proxyauth=srt:${SandboxManager.getProxyAuthToken()},nodelay`;
  const listen = `socat TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,nodelay ${proxy}`;
  return [
    `export NO_PROXY=${inside} no_proxy=${inside}`,
    `{ tail -n +1 -f ${quote(portsFile)} | while read -r port; do ${listen} & done; } </dev/null >/dev/null 2>&1 &`,
  ];
}

/**
 * The library drops placeholder files into the working folder, takes TMPDIR from the environment, and starts helpers
 * that must end with the agent's tree.
 */
async function elsewhere<T>(folder: string, temp: string, work: () => Promise<T>): Promise<T> {
  const [cwd, env] = [process.cwd(), process.env];
  process.chdir(folder);
  process.env = { ...env, CLAUDE_CODE_TMPDIR: temp, [TREE_VARIABLE]: TREE_MARK };
  try {
    return await work();
  } finally {
    process.chdir(cwd);
    process.env = env;
  }
}

function settle(list: string[], item: string, belongs: boolean): void {
  if (belongs === list.includes(item)) return;
  if (belongs) list.push(item);
  else list.splice(list.indexOf(item), 1);
}

function cannotStart(cause: string): UserError {
  return new UserError(`The sandbox cannot start: ${cause}.`);
}
