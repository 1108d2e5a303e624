// Starting an entry as an IDE does, and speaking to it.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fieldsOf, isRequest, isResponse, type Message } from '../../../proxy/acp/message';
import { redact } from '../../../proxy/audit/redact';
import { start, statusOf } from '../../../proxy/relay/child';
import { parseJson } from '../../../server/import/log-line';
import { BARE_PATH } from '../../../server/setup/launch';

/** What a desktop session has too. Keys and version managers are set up by a shell's start-up files. */
const DESKTOP_VARIABLE =
  /^(HOME|USER|USERNAME|LOGNAME|SHELL|LANG|LC_.*|TZ|TMPDIR|TE?MP|XDG_.*|DISPLAY|DBUS_.*|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|COMSPEC|PATHEXT)$/i;
const STDERR_LENGTH = 600;
const GRACE_MS = 10_000;
const METHOD_NOT_FOUND = -32601;

export interface Launched extends AsyncDisposable {
  /** Gives the response. Throws, with the end of stderr, if the program ends or the time is up first. */
  request(method: string, params: object): Promise<Message>;
  /** The exit status, and the end of stderr. */
  ended(): Promise<{ status: number; stderr: string }>;
}

export interface LaunchOptions {
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
}

export async function launch(argv: string[], { cwd, env, timeoutMs }: LaunchOptions): Promise<Launched> {
  const desktop = Object.entries(process.env).filter(([name]) => DESKTOP_VARIABLE.test(name));
  const environment = { ...Object.fromEntries(desktop), PATH: BARE_PATH, ...env } as unknown as NodeJS.ProcessEnv;
  const { child, exited } = await start({ argv, env: environment }, { cwd, stdio: 'pipe' });
  const { stdin, stdout, stderr } = child as typeof child & Record<'stdin' | 'stdout' | 'stderr', object>;
  const closed = once(child, 'close').then(() => exited);
  closed.catch(() => {});

  let written = '';
  stderr.setEncoding('utf8').on('data', (text: string) => {
    written = (written + text).slice(-100 * STDERR_LENGTH);
  });
  const lastWords = (): string => redact(written).trim().replace(/\s+/g, ' ').slice(-STDERR_LENGTH);
  const send = (message: Message): void => void stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  stdin.on('error', () => {});

  const waiting = new Map<unknown, (response: Message) => void>();
  createInterface({ input: stdout }).on('line', (line) => {
    const message: Message = fieldsOf(parseJson(line));
    if (isResponse(message)) waiting.get(message.id)?.(message);
    else if (isRequest(message)) send({ id: message.id, error: { code: METHOD_NOT_FOUND, message: 'Not supported' } });
  });

  const late = (ms: number): Promise<undefined> => sleep(ms, undefined, { ref: false });
  const fail = (what: string): never => {
    throw new Error([what, lastWords()].filter(Boolean).join(' It wrote: '));
  };
  return {
    async request(method, params) {
      const id = waiting.size + 1;
      const answered = new Promise<Message>((resolve) => waiting.set(id, resolve));
      send({ id, method, params });
      const gone = closed.then((exit) => fail(`It ended with status ${statusOf(exit)} before it answered ${method}.`));
      gone.catch(() => {});
      const response = await Promise.race([answered, gone, late(timeoutMs)]);
      return response ?? fail(`It did not answer ${method} within ${timeoutMs / 1000} s.`);
    },
    async ended() {
      const exit = (await Promise.race([closed, late(timeoutMs)])) ?? fail(`It ran for over ${timeoutMs / 1000} s.`);
      return { status: statusOf(exit), stderr: lastWords() };
    },
    async [Symbol.asyncDispose]() {
      stdin.end();
      if (!(await Promise.race([exited.catch(() => true), late(GRACE_MS)]))) child.kill('SIGKILL');
    },
  };
}
