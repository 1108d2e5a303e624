import type { ToolCall } from '../agents/agent';
import type { Entry, Gate } from '../audit/schema';
import { isSecretPath, namesSecretFile } from '../audit/secret-files';
import type { Ruling } from '../guard/attempt';
import type { Action, Judgement } from '../policy/action';
import { dependsOnContent } from '../policy/secrets';
import { blockText } from './content';
import { type Fields, fieldsOf, isObject, listOf, textOf } from './message';
import { Output } from './output';
import type { Session } from './session';

const LONGEST_PATH = 512;
const FINAL_STATUSES: readonly unknown[] = ['completed', 'failed', 'cancelled'];

export type ActionEntry = Extract<Entry, { type: 'action' }>;

/** The entry of an action that goes ahead. Whoever stops it changes `layer` and `outcome`. */
export function actionEntry(
  session: Session,
  event: string,
  gate: Gate,
  action: Action,
  judgement: Judgement,
): ActionEntry {
  const { verdict, effects } = judgement;
  const layer = gate === 'sandbox' ? 'sandbox' : 'rule';
  return { type: 'action', session: session.id, event, gate, action, verdict, effects, layer, outcome: 'allowed' };
}

/** The strings near the top of a tool's input that could be paths. */
function wordsIn(input: unknown, depth: number): string[] {
  if (typeof input === 'string') return input.length <= LONGEST_PATH && !/\s/.test(input) ? [input] : [];
  return input && depth > 0 ? Object.values(input).flatMap((value) => wordsIn(value, depth - 1)) : [];
}

/** A tool call, merged from everything that the agent has said of it. */
export class TrackedCall {
  state: ToolCall;
  /** The IDE knows of it. A hook can see a call before that, or one that is never reported. */
  reported = false;
  /** The agent has asked permission for it and said nothing of it since. */
  justAsked = false;
  /** An earlier turn left it open. */
  stale = false;
  /** Its title and output may quote a secret file, and stay out of the record. */
  confidential = false;
  /** What the gates made of it. */
  judged: { entry: ActionEntry; gates: Set<Gate>; ruling: Ruling } | undefined;
  private readonly streamed = new Output();
  private rawOutput: unknown;

  constructor(
    toolCallId: string | undefined,
    public event: string,
  ) {
    this.state = { toolCallId };
  }

  get done(): boolean {
    return FINAL_STATUSES.includes(this.state.status);
  }

  /** Agents repeat fields as empty when they mean "unchanged", so an empty value overwrites nothing. */
  merge(update: Fields): void {
    const state = this.state as Fields;
    for (const key of ['title', 'name', 'kind', 'status']) if (textOf(update[key])) state[key] = update[key];
    for (const key of ['content', 'locations']) if (listOf(update[key]).length > 0) state[key] = update[key];
    for (const key of ['rawInput', '_meta']) {
      const value = update[key];
      if (value) state[key] = isObject(value) ? { ...fieldsOf(state[key]), ...value } : value;
    }
    this.confidential ||= this.pointsAtSecret(update);
    this.rawOutput = update.rawOutput ?? this.rawOutput;
    const meta = fieldsOf(update._meta);
    this.streamed.append(textOf(fieldsOf(meta.terminal_output_delta ?? meta.terminal_output).data) ?? '');
  }

  /** For a tool that the judge may not understand. A command's effects tell more than its words. */
  private pointsAtSecret({ title, rawInput, locations, content }: Fields): boolean {
    const { kind } = this.state;
    if (kind === 'execute' || !(title || rawInput || locations || content)) return false;
    const { paths } = this;
    // A change may be the one that puts a password into a properties file.
    if (paths.some((path) => isSecretPath(path) || (kind !== 'read' && dependsOnContent(path)))) return true;
    return (
      kind !== 'think' && [textOf(title)?.slice(0, LONGEST_PATH) ?? '', ...wordsIn(rawInput, 2)].some(namesSecretFile)
    );
  }

  /** Whether an update that has this call's id describes another call. */
  differsFrom({ kind, title }: Fields): boolean {
    return Boolean(kind && (kind !== this.state.kind || (title && title !== this.state.title)));
  }

  noteJudgement({ verdict, effects }: Judgement): void {
    this.confidential ||= verdict.rule.startsWith('secret.') || effects.some(({ target }) => isSecretPath(target));
  }

  /** A v2 `tool_call_content_chunk`. */
  append(content: unknown): void {
    const item = fieldsOf(content);
    if (item.type === 'content') this.streamed.append(blockText(item.content));
    else this.merge({ content: [...listOf(this.state.content), item] });
  }

  /** A finished call is kept only to recognise late updates. */
  forgetContent(): void {
    const { toolCallId, title, kind, status } = this.state;
    this.state = { toolCallId, title, kind, status };
    this.rawOutput = this.judged = undefined;
    this.streamed.text = '';
  }

  /** The files that it says it works on. */
  get paths(): string[] {
    const places = [...listOf(this.state.locations), ...listOf(this.state.content)];
    return places.flatMap((place) => textOf(fieldsOf(place).path) ?? []);
  }

  /** The terminals that it shows. */
  get terminalIds(): string[] {
    return listOf(this.state.content).flatMap((item) => textOf(fieldsOf(item).terminalId) ?? []);
  }

  get output(): string {
    const { rawOutput } = this;
    const shown = listOf(this.state.content).map((item) => blockText(fieldsOf(item).content));
    return (
      this.streamed.text ||
      (textOf(rawOutput) ?? textOf(fieldsOf(rawOutput).output)) ||
      shown.filter(Boolean).join('\n') ||
      (rawOutput === undefined ? '' : JSON.stringify(rawOutput))
    );
  }
}
