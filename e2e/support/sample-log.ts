// Writes traffic as a JetBrains IDE logs it, for tests and benchmarks.

type Fields = Record<string, unknown>;

const START = Date.UTC(2026, 2, 9, 10);
const OPTIONS = [
  { optionId: 'yes', name: 'Allow', kind: 'allow_once' },
  { optionId: 'no', name: 'Reject', kind: 'reject_once' },
];

export class SampleLog {
  lines: string[] = [];
  private count = 0;

  /** Three lines share each millisecond, as bursts do. */
  write(message: string, logger: string = 'AcpTransport'): void {
    const uptime = Math.floor(this.count++ / 3);
    const stamp = new Date(START + uptime).toISOString().replace('T', ' ').replace('.', ',').slice(0, -1);
    this.lines.push(`${stamp} [${String(uptime).padStart(7)}]   FINE - ${logger} - ${message}`);
  }

  get text(): string {
    return `${this.lines.join('\n')}\n`;
  }

  agent(sessionId: string): SampleAgent {
    return new SampleAgent(this, sessionId);
  }
}

/** One agent process with one session. As in a real one, each side numbers its requests for itself. */
class SampleAgent {
  private ideId = 0;
  private agentId = 0;
  private calls = 0;

  constructor(
    private readonly log: SampleLog,
    private readonly sessionId: string,
  ) {}

  /** A request of the IDE. Gives the function that logs the agent's result. */
  call(method: string, params: Fields): (result: Fields) => void {
    const id = ++this.ideId;
    this.out('Request', { id, method, params });
    return (result) => this.in({ id, result });
  }

  /** A request of the agent. Gives the function that logs the IDE's result. */
  request(method: string, params: Fields): (result: Fields) => void {
    const id = this.agentId++;
    this.in({ id, method, params: { sessionId: this.sessionId, ...params } });
    return (result) => this.out('Response', { id, result });
  }

  start(cwd: string, more: Fields = {}): this {
    const clientInfo = { name: 'JetBrains.IntelliJ IDEA', title: 'IntelliJ IDEA', version: '2026.1' };
    const agentInfo = { name: '@agentclientprotocol/claude-agent-acp', version: '0.117.1' };
    this.call('initialize', { protocolVersion: 1, clientInfo })({ protocolVersion: 1, agentInfo });
    this.call('session/new', { cwd, mcpServers: [], ...more })({ sessionId: this.sessionId });
    return this;
  }

  /** Gives the function that ends the turn. */
  prompt(text: string): () => void {
    const answer = this.call('session/prompt', { sessionId: this.sessionId, prompt: [{ type: 'text', text }] });
    return () => answer({ stopReason: 'end_turn' });
  }

  say(...chunks: string[]): void {
    for (const text of chunks) this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  }

  /** A command that the agent reports, having asked first if there is an `answer`. */
  run(command: string, { answer, output = 'done' }: { answer?: 'yes' | 'no'; output?: string } = {}): void {
    const toolCallId = `tool_${++this.calls}`;
    const call = { toolCallId, title: command, kind: 'execute', status: 'pending', rawInput: { command } };
    this.update({ sessionUpdate: 'tool_call', ...call });
    if (answer) this.ask({ toolCallId })(answer);
    const status = answer === 'no' ? 'failed' : 'completed';
    this.update({ sessionUpdate: 'tool_call_update', toolCallId, status, rawOutput: output });
  }

  ask(toolCall: Fields): (optionId: 'yes' | 'no') => void {
    const answer = this.request('session/request_permission', { toolCall, options: OPTIONS });
    return (optionId) => answer({ outcome: { outcome: 'selected', optionId } });
  }

  update(update: Fields): void {
    this.in({ method: 'session/update', params: { sessionId: this.sessionId, update } });
  }

  private in(message: Fields): void {
    this.log.write(`IN: ${JSON.stringify({ jsonrpc: '2.0', ...message })}`);
  }

  private out(kind: string, message: Fields): void {
    const type = `com.agentclientprotocol.rpc.JsonRpc${kind}`;
    this.log.write(`OUT: ${JSON.stringify({ type, ...message, jsonrpc: '2.0' })}`);
  }
}
