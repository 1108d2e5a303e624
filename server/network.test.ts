import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { Scratch } from '../e2e/support/scratch';
import { Served } from '../e2e/support/server';
import { runningServer } from '../proxy/audit/destination';

const isMissing = (program) => spawnSync(program, ['-v']).error !== undefined;

function certificate({ folder }) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { cert, key, ca: readFileSync(cert) };
}

async function occupiedPort() {
  const server = createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: server.address().port, [Symbol.dispose]: () => server.close() };
}

async function expectServedOverTls({ address, token }, ca) {
  const headers = { authorization: `Bearer ${token}`, origin: address };
  const status = async () =>
    (await once(get(`${address}/trpc/events.list`, { ca, headers }), 'response'))[0].resume().statusCode;
  await expect.poll(status).toBe(200);
  for (const path of ['/trpc', '/ws/ingest']) {
    const socket = new WebSocket(address.replace('https', 'wss') + path, { ca, headers });
    await once(socket, 'open');
    socket.terminate();
  }
}

test.each([
  [['--host', '0.0.0.0'], /--cert FILE --key FILE.*--public-url/],
  [['--host', ''], /unencrypted/],
  [['--public-url', 'http://guard.example.com'], /must be an HTTPS address/],
  [['--cert', 'cert.pem'], /go together/],
  [['--port', '99999'], /0 to 65535/],
])('refuses to start with %j', async (args, message) => {
  using scratch = new Scratch();
  expect(await scratch.cli(['serve', ...args])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('a port in use says by what', async () => {
  using scratch = new Scratch();
  using second = new Scratch();
  using other = await occupiedPort();
  await using server = await Served.start(scratch);
  const refusal = (message) => ({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  expect(await second.cli(['serve', '--port', String(other.port)])).toEqual(refusal(/in use by another program/));
  expect(await second.cli(['serve', '--port', new URL(server.address).port])).toEqual(
    refusal(/in use by another acp-guard/),
  );
  expect(await scratch.cli(['serve'])).toEqual(refusal(/already running/));
});

test("serves HTTPS with a certificate, and this machine's proxies on loopback", async ({ skip }) => {
  skip(isMissing('openssl'), 'openssl is not installed');
  using scratch = new Scratch();
  const { cert, key, ca } = certificate(scratch);
  await using server = await Served.start(scratch, { args: ['--cert', cert, '--key', key] });
  await expectServedOverTls(server, ca);
  expect((await fetch(`${runningServer(scratch.data).url}/healthz`)).status).toBe(200);
});

test('works behind nginx', async ({ skip }) => {
  skip(isMissing('openssl') || isMissing('nginx'), 'nginx or openssl is not installed');
  using scratch = new Scratch();
  const { cert, key, ca } = certificate(scratch);
  const { port, [Symbol.dispose]: release } = await occupiedPort();
  await using server = await Served.start(scratch, { args: ['--public-url', `https://127.0.0.1:${port}`] });
  scratch.write({
    'nginx.conf': `daemon off; master_process off; pid nginx.pid; events {}
      http {
        access_log off;
        ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path tmp;`).join(' ')}
        server {
          listen 127.0.0.1:${port} ssl;
          ssl_certificate "${cert}";
          ssl_certificate_key "${key}";
          location / {
            proxy_pass ${runningServer(scratch.data).url};
            proxy_http_version 1.1;
            proxy_set_header Host $host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $http_connection;
            proxy_set_header X-Forwarded-For $remote_addr;
          }
        }
      }`,
  });
  release();
  const nginx = spawn('nginx', ['-p', scratch.project, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'inherit' });
  try {
    expect(server.address).toBe(`https://127.0.0.1:${port}`);
    await expectServedOverTls(server, ca);
  } finally {
    if (nginx.kill()) await once(nginx, 'exit');
  }
});
