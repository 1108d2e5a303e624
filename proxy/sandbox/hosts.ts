// Which hosts a sandboxed agent may reach without asking.
import { fieldsOf, listOf, textOf } from '../acp/message';
import type { KnownAgent } from '../agents/agent';
import { words } from '../policy/text';
import type { SandboxSettings } from './settings';

export interface Address {
  host: string;
  port: number;
}

const SETS: Record<SandboxSettings['allowedSets'][number], string[]> = {
  packages: words(
    `*.npmjs.org *.yarnpkg.com jsr.io *.jsr.io pypi.org *.pythonhosted.org crates.io *.crates.io *.golang.org
     rubygems.org *.rubygems.org *.maven.org *.maven.apache.org *.gradle.org maven.google.com dl.google.com jitpack.io
     *.nuget.org pub.dev *.packagist.org cdn.cocoapods.org`,
  ),
  git: words('github.com *.github.com *.githubusercontent.com gitlab.com bitbucket.org codeberg.org'),
  adb: ['127.0.0.1:5037'],
};

const LOOPBACK = '127.0.0.1';
const MODEL_ADDRESS_VARIABLES = ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL', 'GOOGLE_GEMINI_BASE_URL'];

/** One spelling for one host. */
export function canonical(host: string): string {
  const name = host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
  return name === 'localhost' || name === '::1' ? LOOPBACK : name;
}

export function split(pattern: string): { host: string; port?: number } {
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/s.exec(pattern) ?? [];
  return { host: canonical(host), port: port === undefined ? undefined : Number(port) };
}

/** A pattern without a port stands for every port, and `*.example.com` for every name below that one. */
export function matches(pattern: string, address: Address): boolean {
  const { host, port = address.port } = split(pattern);
  const name = canonical(address.host);
  return port === address.port && (host.startsWith('*.') ? name.endsWith(host.slice(1)) : name === host);
}

const isLoopback = (pattern: string): boolean => split(pattern).host === LOOPBACK;

export function loopbackPorts(patterns: string[]): number[] {
  return patterns.filter(isLoopback).flatMap((pattern) => split(pattern).port ?? []);
}

export function listedHosts({ allowedDomains, allowedSets, credentials }: SandboxSettings): string[] {
  return [...allowedDomains, ...allowedSets.flatMap((name) => SETS[name]), ...Object.values(credentials).flat()];
}

/** A known agent's usual hosts, and those that its launch sends it to instead. */
export function modelHosts(agent: KnownAgent | undefined, env: NodeJS.ProcessEnv): string[] {
  if (!agent) return [];
  return [
    ...agent.modelHosts.map((host) => `${host}:443`),
    ...MODEL_ADDRESS_VARIABLES.flatMap((name) => hostOf(env[name])),
  ];
}

/** Where the MCP servers that the IDE gives to a session listen. JetBrains' own is a program that calls a port. */
export function mcpHosts(servers: unknown): string[] {
  return listOf(servers)
    .map(fieldsOf)
    .flatMap(({ url, env }) => {
      const port = listOf(env)
        .map(fieldsOf)
        .find(({ name }) => name === 'IJ_MCP_SERVER_PORT')?.value;
      return hostOf(textOf(url) ?? (port ? `http://${LOOPBACK}:${port}` : undefined));
    });
}

function hostOf(url: string | undefined): string[] {
  if (!url || !URL.canParse(url)) return [];
  const { hostname, port, protocol } = new URL(url);
  return [`${hostname}:${port || (protocol === 'http:' ? 80 : 443)}`];
}
