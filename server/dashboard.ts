// Serves the dashboard's static export. It holds no data, so it needs no token.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import sirv from 'sirv';

const WEB = join(import.meta.dirname, 'web');

/** Next puts each page's data into inline scripts. */
function inlineScriptHashes(): string[] {
  const pages = readdirSync(WEB, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.html'));
  const scripts = pages.flatMap((page) => [
    ...readFileSync(join(WEB, page), 'utf8').matchAll(/<script\b[^>]*>(.*?)<\/script>/gs),
  ]);
  const texts = new Set(scripts.flatMap(([, text]) => text || []));
  return [...texts].map((text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`);
}

export function serveDashboard(): RequestListener {
  if (!existsSync(WEB)) {
    return (_request, response) =>
      response
        .writeHead(404, { 'content-type': 'text/plain' })
        .end('The dashboard is not built. Run "npm run build".\n');
  }
  const policy = [
    "default-src 'none'",
    `script-src 'self' ${inlineScriptHashes().join(' ')}`,
    // The menus and the diff view make their own style elements.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
  const files = sirv(WEB, { etag: true });
  const notFound = readFileSync(join(WEB, '404.html'));
  return (request, response) => {
    // Ranges are of no use for these files, and sirv throws on a backward one.
    delete request.headers.range;
    if (request.url?.startsWith('/_next/static/'))
      response.setHeader('cache-control', 'public, max-age=31536000, immutable');
    else response.setHeader('cache-control', 'no-cache').setHeader('content-security-policy', policy);
    files(
      request,
      response,
      () =>
        void response
          .writeHead(404, {
            'content-type': 'text/html; charset=utf-8',
            'cache-control': 'no-store',
            'content-security-policy': policy,
          })
          .end(notFound),
    );
  };
}
