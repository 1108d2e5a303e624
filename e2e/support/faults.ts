// Kills proxies and the server, and cuts connections, at random while an agent works. Then compares the books.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Guarded } from './ide';
import { Scratch } from './scratch';
import { Served } from './server';

export interface FaultReport {
  kills: number;
  cuts: number;
  answered: number;
  lost: number;
  repeated: number;
}

/** Waits until the condition holds, for a minute at most. */
export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Still false: ${condition}`);
    await setTimeout(10);
  }
}

export async function runFaults({ kills, seed }: { kills: number; seed: number }): Promise<FaultReport> {
  let state = seed;
  const below = (limit: number): number => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  using office = new Scratch();
  using laptop = new Scratch();
  let server = await Served.start(office);

  // The laptop reaches the server through a cable that can be cut, and that follows it to each new port.
  const sockets = new Set<Socket>();
  const cable = createServer((near) => {
    const far = connect(Number(new URL(server.address).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from);
      from
        .on('error', () => {})
        .on('close', () => sockets.delete(from) && to.destroy())
        .pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(cable, 'listening');
  const address = `http://127.0.0.1:${(cable.address() as AddressInfo).port}`;

  const answered: string[] = [];
  let issued = 0;
  async function startAgent(): Promise<Guarded> {
    const guarded = await Guarded.start(laptop);
    const work = async (): Promise<void> => {
      for (;;) {
        const command = `echo ${issued++}`;
        await guarded.run(command);
        answered.push(command);
        await setTimeout(3);
      }
    };
    work().catch(() => {}); // It ends when its proxy is killed.
    return guarded;
  }
  async function kill(guarded: Guarded): Promise<void> {
    guarded.proxy.kill('SIGKILL');
    await guarded.close();
  }

  let proxy: Guarded | undefined;
  try {
    const { secret } = await server.api.tokens.create.mutate({ name: 'android-dev', role: 'proxy' });
    const enrolled = await laptop.cli(['enroll', address], { input: secret });
    if (enrolled.code !== 0) throw new Error(enrolled.stderr);
    proxy = await startAgent();
    let [killed, cuts] = [0, 0];
    while (killed < kills) {
      const before = answered.length;
      await Promise.all([setTimeout(below(600)), until(() => answered.length > before)]);
      const fault = (['cable', 'proxy', 'server', 'both'] as const)[below(4)];
      if (fault === 'cable') {
        for (const socket of sockets) socket.destroy();
        cuts++;
        continue;
      }
      await Promise.all([fault !== 'server' && kill(proxy), fault !== 'proxy' && server.stop('SIGKILL')]);
      killed += fault === 'both' ? 2 : 1;
      if (fault !== 'server') proxy = await startAgent();
      if (fault !== 'proxy') server = await Served.start(office);
    }
    await kill(proxy);

    // The next proxy to start sends what the dead ones left.
    proxy = await Guarded.start(laptop, { session: false });
    await until(() => readdirSync(join(laptop.data, 'journals')).length === 0);
    const { stdout } = await office.cli(['events', '--json', 'kind:command']);
    const stored = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line).action.command : []));
    const distinct = new Set(stored);
    const lost = answered.filter((command) => !distinct.has(command)).length;
    return { kills: killed, cuts, answered: answered.length, lost, repeated: stored.length - distinct.size };
  } finally {
    if (proxy) await kill(proxy);
    await server.stop();
    cable.close();
  }
}
