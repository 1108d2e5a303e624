// Turns entries into records: numbered, folded, redacted and capped. It serves live and imported traffic alike.
import { resolve } from 'node:path';
import { keepWithin } from '../bounded';
import type { Action, Verdict } from '../policy/action';
import type { Policy } from '../policy/schema';
import { diffOf } from './file-diff';
import { REDACTED, redactWithin } from './redact';
import { redactValue, redactWords } from './redact-value';
import { type AuditRecord, type Entry, RECORD_VERSION, type RecordedAction, type SessionInfo } from './schema';
import { isSecretPath, keysOnly, namesSecretFile, withoutValues } from './secret-files';
import { StreamedText } from './streamed-text';

/** The most characters kept of a prompt or of each side of a file; of a command or an output; and of a label. */
const CONTENT_LENGTH = 262_144;
const OUTPUT_LENGTH = 65_536;
const LABEL_LENGTH = 4096;
const MOST_ITEMS = 200;
/** How many open messages, and how many calls that touch a secret file, are kept in mind. */
const MOST_REMEMBERED = 256;

const CONVERSATION = new Set<string>(['prompt', 'turn-end', 'message', 'thought', 'plan']);

export const isConversation = (type: AuditRecord['type']): boolean => CONVERSATION.has(type);

export interface RecorderOptions {
  journal: string;
  /** Receives each record, in order. */
  emit(record: AuditRecord): void;
  policy?: () => Pick<Policy, 'record'>;
  /** Given for live traffic only: files are then read from the disk, except those in the data folder. */
  disk?: { dataFolder: string };
}

type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
type Body = Exclude<Entry, { type: 'action' }> | (Omit<EntryOf<'action'>, 'action'> & { action: RecordedAction });

interface OpenMessage {
  type: 'message' | 'thought';
  session: string;
  event: string;
  /** When the oldest chunk that is not yet recorded came. */
  time: number;
  text: StreamedText;
}

const label = (text: string): string => redactWithin(text, LABEL_LENGTH);
const maybeLabel = (text: string | undefined): string | undefined => text && label(text);

export class Recorder {
  #seq = 0;
  readonly #messages = new Map<string, OpenMessage>();
  /** The message that has grown since it was last recorded. */
  #growing: OpenMessage | undefined;
  readonly #projects = new Map<string, string>();
  readonly #secretCalls = new Set<string>();

  constructor(private readonly options: RecorderOptions) {}

  add(entry: Entry, time: number = Date.now()): void {
    const actionsOnly = this.options.policy?.().record === 'actions';
    if (actionsOnly && isConversation(entry.type)) return;
    if (entry.type === 'message' || entry.type === 'thought') {
      this.#stream(entry, time);
      return;
    }
    this.flush();
    if (entry.type === 'turn-end' || entry.type === 'prompt' || entry.type === 'session-end') {
      for (const message of this.#messages.values())
        if (message.session === entry.session) this.#release(message, true);
    }
    this.#emit(this.#clean(entry, actionsOnly), time);
  }

  /** Records the streamed text so far, except an end that may be the start of a secret. */
  flush(): void {
    if (this.#growing) this.#release(this.#growing, false);
    this.#growing = undefined;
  }

  /** Records all that is left. */
  end(): void {
    for (const message of this.#messages.values()) this.#release(message, true);
    this.#growing = undefined;
  }

  #stream({ type, session, event, text }: EntryOf<'message' | 'thought'>, time: number): void {
    let message = this.#growing;
    if (message?.event !== event || message.session !== session || message.type !== type) {
      this.flush();
      const key = keyOf({ type, session, event });
      message = this.#messages.get(key) ?? { type, session, event, time, text: new StreamedText() };
      message.time = time;
      this.#growing = message;
      this.#messages.set(key, message);
      const [oldest] = this.#messages.values();
      if (oldest && this.#messages.size > MOST_REMEMBERED) this.#release(oldest, true);
    }
    message.text.add(text);
    if (message.text.isFull) this.flush();
  }

  #release(message: OpenMessage, hasEnded: boolean): void {
    const { type, session, event, time } = message;
    for (const text of message.text.take(hasEnded)) this.#emit({ type, session, event, text }, time);
    if (hasEnded) this.#messages.delete(keyOf(message));
  }

  #emit(body: Body, time: number): void {
    this.options.emit({ v: RECORD_VERSION, journal: this.options.journal, seq: ++this.#seq, time, ...body });
  }

  #clean(entry: Exclude<Entry, { type: 'message' | 'thought' }>, actionsOnly: boolean): Body {
    switch (entry.type) {
      case 'session-start':
      case 'session-update':
        if (entry.info.project) this.#projects.set(entry.session, entry.info.project);
        return { ...entry, info: cleanInfo(entry.info, actionsOnly) };
      case 'session-end':
        this.#projects.delete(entry.session);
        return entry;
      case 'prompt':
        return { ...entry, text: redactWithin(entry.text, CONTENT_LENGTH) };
      case 'notice':
        return { ...entry, text: redactWithin(entry.text, OUTPUT_LENGTH) };
      case 'turn-end':
        return { ...entry, stopReason: label(entry.stopReason) };
      case 'plan': {
        const steps = entry.entries.slice(0, MOST_ITEMS);
        return { ...entry, entries: steps.map(({ text, status }) => ({ text: label(text), status: label(status) })) };
      }
      case 'tool':
        return this.#cleanTool(actionsOnly ? { ...entry, input: undefined, output: undefined } : entry);
      case 'action':
        return this.#cleanAction(entry);
      default:
        return entry;
    }
  }

  /** Whether this call reads or writes a secret file, as told by these texts or by its earlier records. */
  #touchesSecretFile(event: string, texts: unknown[]): boolean {
    if (texts.some((text) => typeof text === 'string' && namesSecretFile(text.slice(0, LABEL_LENGTH)))) {
      this.#secretCalls.add(event);
      keepWithin(MOST_REMEMBERED, this.#secretCalls);
    }
    return this.#secretCalls.has(event);
  }

  #cleanTool(entry: EntryOf<'tool'>): Body {
    const isSecret = this.#touchesSecretFile(entry.event, [entry.title, ...placesIn(entry.input)]);
    const shown = (text: string): string => (isSecret ? withoutValues(text) : text);
    const shownOutput = (text: string): string => (isSecret ? keysOnly(text) : text);
    return {
      ...entry,
      title: entry.title && label(shown(entry.title)),
      toolKind: maybeLabel(entry.toolKind),
      status: maybeLabel(entry.status),
      input: cleanInput(entry.input, isSecret),
      output: entry.output && shownOutput(redactWithin(entry.output, OUTPUT_LENGTH)),
    };
  }

  #cleanAction(entry: EntryOf<'action'>): Body {
    const { action, verdict, effects, opinion } = entry;
    const places =
      action.kind === 'write'
        ? action.changes.map(({ path }) => path)
        : placesIn(action.kind === 'tool' ? action.input : action);
    // The effects know where a link or a variable leads.
    const written =
      effects?.slice(0, MOST_ITEMS).flatMap(({ verb, target }) => (verb === 'writes' ? target : [])) ?? [];
    const isSecret = this.#touchesSecretFile(entry.event, [...places, ...written]);
    return {
      ...entry,
      action: this.#recordedAction(entry, isSecret),
      verdict: cleanVerdict(verdict, isSecret),
      effects: effects?.slice(0, MOST_ITEMS).map(({ verb, target }) => ({ verb, target: label(target) })),
      opinion: opinion && { ...opinion, error: maybeLabel(opinion.error) },
    };
  }

  #recordedAction({ action, session, outcome }: EntryOf<'action'>, isSecret: boolean): RecordedAction {
    const { via: _, ...plain }: Action = action;
    if (plain.kind === 'tool') {
      return {
        ...plain,
        name: label(plain.name),
        server: maybeLabel(plain.server),
        input: cleanInput(plain.input, isSecret),
      };
    }
    if (plain.kind !== 'write') {
      const clean = (text: string): string => redactWithin(isSecret ? withoutValues(text) : text, OUTPUT_LENGTH);
      const fields = Object.entries(plain).map(([key, value]) => [
        key,
        typeof value === 'string' && key !== 'kind' && key !== 'setting' ? clean(value) : value,
      ]);
      return Object.fromEntries(fields);
    }
    const { disk } = this.options;
    const changes = plain.changes.slice(0, MOST_ITEMS).map((change, _index, all) =>
      diffOf(change, {
        file: disk && resolve(this.#projects.get(session) ?? '', change.path),
        dataFolder: disk?.dataFolder,
        whole: outcome === 'prevented' || outcome === 'pending',
        limit: Math.floor(CONTENT_LENGTH / all.length),
      }),
    );
    const more = plain.changes.length - changes.length;
    if (more > 0) changes.push({ op: 'modify', path: `… and ${more} more files`, omitted: 'capped' });
    return { kind: 'write', changes };
  }
}

const keyOf = ({ type, session, event }: Omit<OpenMessage, 'time' | 'text'>): string => `${type} ${session} ${event}`;

const PLACE_KEY = /path|file|^(?:command|cmd|patch|patchText|input)$/i;

/** The texts of an input that say which files it is about. */
function placesIn(input: unknown): unknown[] {
  if (typeof input !== 'object' || input === null) return [input];
  return Object.entries(input).flatMap(([key, value]) => {
    if (key === 'changes' && value) return Object.keys(value);
    return PLACE_KEY.test(key) ? value : [];
  });
}

/** An edit of a secret file may hold a bare value, with no key to know it by, so its text is withheld whole. */
function cleanInput(input: unknown, isSecret: boolean): unknown {
  const withhold = (text: string, key: string): string =>
    /content|string|text|diff/i.test(key) && !isSecretPath(text) ? REDACTED : withoutValues(text);
  return redactValue(input, OUTPUT_LENGTH, isSecret ? withhold : undefined);
}

function cleanVerdict(verdict: Verdict, isSecret: boolean): Verdict {
  const clean = (text: string): string => label(isSecret ? withoutValues(text) : text);
  const { reason, target, excerpt } = verdict;
  return { ...verdict, reason: clean(reason), target: target && clean(target), excerpt: excerpt && clean(excerpt) };
}

function cleanInfo(info: SessionInfo, actionsOnly: boolean): SessionInfo {
  const fields = Object.entries(info)
    // Agents title a session after its first prompt.
    .filter(([key]) => !(actionsOnly && key === 'title'))
    .map(([key, value]) => {
      if (Array.isArray(value)) return [key, redactWords(value.slice(0, MOST_ITEMS), LABEL_LENGTH)];
      return [key, typeof value === 'string' && key !== 'source' ? label(value) : value];
    });
  return Object.fromEntries(fields);
}
