import type { Readable, Writable } from 'node:stream';
import type { Side } from '../acp/message';
import type { Interceptor } from './interceptor';
import { Lane } from './lane';
import { Peer } from './peer';

interface Streams {
  input: Readable;
  output: Writable;
}

/** Carries messages between the IDE and the agent, through a chain of interceptors. */
export class Relay {
  readonly client: Peer;
  readonly agent: Peer;
  private readonly lanes: Record<Side, Lane>;

  constructor(
    private readonly streams: Record<Side, Streams>,
    report: (from: Side, fault: string, line?: string) => void,
  ) {
    this.client = new Peer(streams.client.output, (id) => this.lanes.agent.isUsing(id));
    this.agent = new Peer(streams.agent.output, (id) => this.lanes.client.isUsing(id));
    this.lanes = {
      client: new Lane(this.client, this.agent, (...fault) => report('client', ...fault), true),
      agent: new Lane(this.agent, this.client, (...fault) => report('agent', ...fault), false),
    };
  }

  /** Interceptors run in the order in which they were added, in both directions. */
  use({ fromClient, fromAgent }: Interceptor): void {
    if (fromClient) this.lanes.client.intercepts.push(fromClient);
    if (fromAgent) this.lanes.agent.intercepts.push(fromAgent);
  }

  /** Starts relaying. Each promise resolves when that side has no more to say. */
  start(): Record<Side, Promise<void>> {
    return {
      client: this.lanes.client.pump(this.streams.client.input),
      agent: this.lanes.agent.pump(this.streams.agent.input),
    };
  }
}
