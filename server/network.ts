// Where the server listens, and which names and pages may reach it.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, IncomingMessage, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { TRPCError } from '@trpc/server';
import { codeOf, messageOf, UserError } from '../proxy/errors';
import { isAcpGuard } from './local';

const LOOPBACK = '127.0.0.1';

export interface NetworkOptions {
  port: number;
  host?: string;
  /** PEM files, to serve HTTPS. */
  cert?: string;
  key?: string;
  /** The HTTPS address at which people reach it. */
  publicUrl?: string;
}

export interface Listening {
  /** The first is for the team. */
  servers: Server[];
  /** For browsers and the team's proxies. */
  address: string;
  /** Plain HTTP on loopback, for this machine's own proxies and CLI. */
  localAddress: string;
}

/** Java's HTTP client, and `curl --http2`, offer an upgrade with each request. Node would take it for a socket. */
class Request extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket' && /\bupgrade\b/i.test(this.headers.connection ?? '');
  }

  set upgrade(_offered: boolean) {}
}
const OPTIONS = { IncomingMessage: Request };

const isLoopback = (host: string): boolean => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
const isWildcard = (host: string): boolean => host === '0.0.0.0' || host === '::';
const originOf = (scheme: string, host: string, port: number): string =>
  `${scheme}://${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** Refuses a set-up that would send tokens over the network in the clear. */
export function checkNetwork({ host = LOOPBACK, cert, key, publicUrl }: NetworkOptions): void {
  if (!cert !== !key) throw new UserError('--cert and --key go together.', 2);
  const url = publicUrl === undefined ? undefined : URL.parse(publicUrl);
  if (url === null || (url && (url.protocol !== 'https:' || url.href !== `${url.origin}/`))) {
    throw new UserError(
      `--public-url must be an HTTPS address without a path, such as https://guard.example.com, not "${publicUrl}".`,
      2,
    );
  }
  if (isLoopback(host) || cert || url) return;
  throw new UserError(
    `Listening on "${host}" would send tokens over the network unencrypted. Give a certificate (--cert FILE --key FILE), ` +
      'or the address of a reverse proxy that serves HTTPS (--public-url https://guard.example.com).',
    2,
  );
}

function secureServer(cert: string, key: string): Server {
  try {
    return createSecureServer({ ...OPTIONS, cert: readFileSync(cert), key: readFileSync(key) });
  } catch (error) {
    throw new UserError(`Cannot use the certificate ${cert} with the key ${key}: ${messageOf(error)}`);
  }
}

async function bind(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE')
      throw new UserError(`Cannot listen on ${host}, port ${port}: ${messageOf(error)}.`);
    const isOurs = await isAcpGuard(originOf('http', isWildcard(host) ? LOOPBACK : host, port));
    const user = isOurs ? 'another acp-guard server' : 'another program';
    throw new UserError(
      `Port ${port} is already in use by ${user}. Stop it, or choose another with --port or ACP_GUARD_PORT.`,
    );
  }
}

export async function listen({ port, host = LOOPBACK, cert, key, publicUrl }: NetworkOptions): Promise<Listening> {
  const main = cert && key ? secureServer(cert, key) : createServer(OPTIONS);
  const bound = await bind(main, host, port);
  const name = !isWildcard(host) ? host : cert ? hostname() : LOOPBACK;
  const direct = originOf(cert ? 'https' : 'http', name, bound);
  const address = new URL(publicUrl ?? direct).origin;
  if (!cert && isLoopback(name)) return { servers: [main], address, localAddress: direct };
  // The certificate is not for 127.0.0.1, so this machine gets a port of its own.
  const local = createServer(OPTIONS);
  return { servers: [main, local], address, localAddress: originOf('http', LOOPBACK, await bind(local, LOOPBACK, 0)) };
}

/** Stops pages of other sites, and those that point their own name at this machine. */
export function checkHostAndOrigin({ headers: { host = '', origin }, socket }: IncomingMessage, address: string): void {
  const name = URL.parse(`http://${host}`)?.hostname ?? '';
  // Over TLS the browser has checked the name against the certificate.
  const isSecure = 'encrypted' in socket;
  if (!isSecure && !isLoopback(name) && name !== new URL(address).hostname) {
    throw new TRPCError({
      code: 'FORBIDDEN',
      message: `This server does not answer to that host name. Use ${address}.`,
    });
  }
  if (origin !== undefined && origin !== address && origin !== `${isSecure ? 'https' : 'http'}://${host}`) {
    throw new TRPCError({ code: 'FORBIDDEN', message: 'Requests from other sites are refused.' });
  }
}
