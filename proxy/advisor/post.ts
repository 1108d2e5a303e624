// Not `fetch`: loading it costs a process more than the rest of `exec`, and it would follow a redirect with the key.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';

const MAX_REPLY_LENGTH = 1_000_000;

export interface Posted {
  status: number;
  retryAfter: string | undefined;
  text: string;
}

export async function postJson(
  url: string,
  headers: Record<string, string>,
  body: object,
  signal: AbortSignal,
): Promise<Posted> {
  const { request } = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  const sent = request(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': 'acp-guard', ...headers },
    signal,
  });
  // A later error also ends the response, where it is caught.
  sent.on('error', () => {}).end(JSON.stringify(body));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (text.length > MAX_REPLY_LENGTH) throw new Error('the answer is over 1 MB');
  }
  return { status: response.statusCode ?? 0, retryAfter: response.headers['retry-after'], text };
}
