// Serves the dashboard's static export. It holds no data, so it needs no token.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import sirv from 'sirv';

const WEB = join(import.meta.dirname, 'web');
const NOT_FOUND = join(WEB, '404.html');

/** Next puts each page's data into inline scripts. */
function inlineScriptHashes(): string[] {
  const pages = readdirSync(WEB, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.html'));
  const scripts = pages.flatMap((page) => [
    ...readFileSync(join(WEB, page), 'utf8').matchAll(/<script\b[^>]*>(.*?)<\/script>/gs),
  ]);
  const texts = new Set(scripts.flatMap(([, text]) => text || []));
  return [...texts].map((text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`);
}

function contentPolicy(): string {
  return [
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
}

/** It looks at the disk for each request, since an upgrade may replace the files under a running server. */
export function serveDashboard(): RequestListener {
  const files = sirv(WEB, { etag: true, dev: true });
  let build = { at: Number.NaN, policy: '' };
  return (request, response) => {
    const at = statSync(NOT_FOUND, { throwIfNoEntry: false })?.ctimeMs;
    if (at === undefined) {
      response
        .writeHead(404, { 'content-type': 'text/plain' })
        .end('The dashboard is not built. Run "npm run build".\n');
      return;
    }
    if (at !== build.at) build = { at, policy: contentPolicy() };
    // Ranges are of no use for these files, and sirv throws on a backward one.
    delete request.headers.range;
    const isHashed = request.url?.startsWith('/_next/static/');
    response.setHeader('cache-control', isHashed ? 'public, max-age=31536000, immutable' : 'no-cache');
    response.setHeader('content-security-policy', build.policy);
    files(request, response, () => {
      response.writeHead(404, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' });
      response.end(readFileSync(NOT_FOUND));
    });
  };
}
