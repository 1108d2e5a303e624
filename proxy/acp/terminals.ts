import type { Output } from './output';
import type { TrackedCall } from './tracked-call';

interface Terminal {
  /** What it has printed and no record holds yet. */
  output?: Output;
  /** The call behind the `terminal/create`, in whose event the output belongs. */
  owner?: TrackedCall;
  released?: boolean;
}

/** A session's terminals, by id. */
export class Terminals {
  private readonly all = new Map<string, Terminal>();

  open(id: string, owner: TrackedCall): void {
    this.all.set(id, { owner });
  }

  get(id: string): Output | undefined {
    return this.all.get(id)?.output;
  }

  set(id: string, output: Output): void {
    this.all.set(id, { ...this.all.get(id), output });
  }

  /** Gives a call the terminal that it shows, and names the call that had it until now. */
  takeOver(call: TrackedCall): TrackedCall | undefined {
    if (this.all.size === 0) return undefined;
    const owner = call.terminalIds.map((id) => this.all.get(id)?.owner).find((each) => each && !each.reported);
    if (owner) this.pass(owner, call);
    return owner;
  }

  pass(from: TrackedCall, to: TrackedCall): void {
    for (const terminal of this.all.values()) if (terminal.owner === from) terminal.owner = to;
  }

  /** What the terminals of a call that has ended printed. One that is still running keeps its owner. */
  takeOutput(call: TrackedCall): string {
    let text = '';
    const shown = call.terminalIds;
    for (const [id, terminal] of this.all) {
      if (terminal.owner !== call && !shown.includes(id)) continue;
      text += terminal.output?.text ?? '';
      if (terminal.owner) terminal.output = undefined;
      else this.all.delete(id);
    }
    return text;
  }

  /** The output that is left at a turn's end, with the call that it belongs to. */
  *takeRest(): Generator<[TrackedCall, string]> {
    for (const [id, terminal] of this.all) {
      if (terminal.owner && terminal.output?.text) yield [terminal.owner, terminal.output.text];
      terminal.output = undefined;
      if (!terminal.owner || terminal.released) this.all.delete(id);
    }
  }

  /** The agent is done with it. Its call may still be reported, so it is kept until the turn ends. */
  release(id: string): [TrackedCall, string] | undefined {
    const terminal = this.all.get(id);
    if (!terminal?.owner) return undefined;
    const { owner, output } = terminal;
    terminal.released = true;
    // A call that is still open records the output as it ends.
    if (!output?.text || (owner.reported && !owner.done)) return undefined;
    terminal.output = undefined;
    return [owner, output.text];
  }
}
