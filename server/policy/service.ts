// The server's hold on policy.json: it edits the file, notices when others do, and keeps the history.
import { existsSync, lutimesSync, realpathSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TRPCError } from '@trpc/server';
import type { JSONPath } from 'jsonc-parser';
import type { Db } from '../../db/database';
import { addPolicyVersion, findPolicyVersion, forgetUses, lastUses, type PolicyVersion } from '../../db/queries/policy';
import { storeNotice } from '../../db/queries/store';
import type { PolicyChange } from '../../db/schema/policy';
import { redact } from '../../proxy/audit/redact';
import { messageOf, UserError } from '../../proxy/errors';
import { readIfPresent, writeAtomically } from '../../proxy/home';
import { POLICY_FILE, parseJsonc, parsePolicy, TEAM_POLICY_FILE } from '../../proxy/policy/file';
import type { Policy } from '../../proxy/policy/schema';
import { found } from '../trpc';
import { changesBetween, describeChange } from './changes';
import { setInJsonc } from './jsonc';

const SETTLE_MS = 50;

export interface PolicyState {
  /** Rises with each change. */
  version: number;
  /** The last good policy, as written and as understood. */
  text: string;
  policy: Policy;
  /** This machine is enrolled: the policy is its team's, and cannot be changed here. */
  team: boolean;
  /** The file as it is now, while it is not valid. */
  fault?: { message: string; text: string };
}

export interface PolicyEdit {
  /** Keys and list indexes. As the last step, `APPEND` adds to a list. */
  path: JSONPath;
  /** Without a value, what is at the path is removed. */
  value?: unknown;
}

interface Authorship {
  by: string;
  note?: string;
}

const valueAt = (text: string, path: JSONPath): unknown =>
  path.reduce<unknown>((inner, step) => (inner as Record<string, unknown>)?.[step], parseJsonc(text, POLICY_FILE));

export class PolicyService implements Disposable {
  #current: PolicyState = { version: 0, text: '', policy: parsePolicy(''), team: false };
  #timer: NodeJS.Timeout | undefined;
  readonly #listeners = new Set<(state: PolicyState) => void>();
  readonly #closing = new AbortController();

  constructor(
    private readonly db: Db,
    private readonly folder: string,
  ) {
    const last = findPolicyVersion(db);
    try {
      if (last) this.#current = { version: last.version, text: last.text, policy: parsePolicy(last.text), team: false };
    } catch {
      // A text that an upgrade has made invalid must not keep the server from starting. The file is read next.
    }
    // Editors save in several steps, so the file is read a moment later.
    watch(folder, { persistent: false, signal: this.#closing.signal }, (_change, name) => {
      if (name === POLICY_FILE || name === TEAM_POLICY_FILE) this.#soon();
    }).on('error', (error) => console.error(`acp-guard: cannot watch ${folder}: ${error.message}`));
    db.changes.on('change', this.#onStored);
    this.#catchUp();
  }

  get current(): PolicyState {
    return this.#current;
  }

  /** Calls the listener after each change. Returns the way to stop that. */
  subscribe(listener: (state: PolicyState) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** `base` is the version that the author saw. Others' changes since then stay, unless they are to the same keys. */
  edit({ edits, base, ...authorship }: { edits: PolicyEdit[]; base?: number } & Authorship): PolicyState {
    const { text } = this.#editable();
    const seen = base === undefined ? text : (findPolicyVersion(this.db, base)?.text ?? '');
    for (const { path, value } of edits) {
      const now = valueAt(text, path);
      const isSettled = value !== undefined && isDeepStrictEqual(now, value);
      if (!isSettled && !isDeepStrictEqual(now, valueAt(seen, path))) throw conflict(path.join('.'));
    }
    return this.#save(
      edits.reduce((edited, { path, value }) => setInJsonc(edited, path, value), text),
      authorship,
    );
  }

  /** Replaces the whole file, even a broken one, if it still holds what the author began with. */
  replace({ text, was, ...authorship }: { text: string; was: string } & Authorship): PolicyState {
    const current = this.#own();
    if (was !== (current.fault ?? current).text) throw conflict('the policy');
    return this.#save(text, authorship);
  }

  revert({ to, base, by }: { to: number; base: number; by: string }): PolicyState {
    if (this.#editable().version !== base) throw conflict('the policy');
    return this.#save(this.#restored(to), { by, note: `Reverted to version ${to}` });
  }

  /** What a revert to that version would change. */
  revertChanges(to: number): PolicyChange[] {
    return changesBetween(this.#current.policy, parsePolicy(this.#restored(to)));
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#closing.abort();
    this.db.changes.off('change', this.#onStored);
  }

  [Symbol.dispose](): void {
    this.close();
  }

  readonly #onStored = (): void => {
    if (this.#spent().length > 0) this.#soon();
  };

  #soon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      try {
        this.#catchUp();
      } catch (error) {
        console.error(`acp-guard: cannot follow the policy: ${messageOf(error)}`);
      }
    }, SETTLE_MS).unref();
  }

  /** An "allow once" of that time may have been spent since, and must not pass a second action. */
  #restored(version: number): string {
    const { text } = found(findPolicyVersion(this.db, version), 'version of the policy');
    const waiting = new Set(this.#current.policy.exceptions.map(({ id }) => id));
    return withoutOnce(text, (id) => !waiting.has(id));
  }

  #spent(): string[] {
    const once = this.#current.policy.exceptions.flatMap(({ id, once }) => (once && id ? [id] : []));
    return once.length > 0 ? [...lastUses(this.db, once).keys()] : [];
  }

  #catchUp(): void {
    const { text, team, fault } = this.#read();
    const spent = this.#spent();
    if (spent.length === 0 || team || fault) return;
    this.#save(
      withoutOnce(text, (id) => spent.includes(id)),
      { by: 'acp-guard', note: 'An “allow once” was spent' },
    );
    forgetUses(this.db, spent);
  }

  /** Takes in whatever has happened to the file. */
  #read(): PolicyState {
    const teamText = readIfPresent(join(this.folder, TEAM_POLICY_FILE));
    const team = teamText !== undefined;
    const text = teamText ?? readIfPresent(join(this.folder, POLICY_FILE)) ?? '';
    const name = team ? TEAM_POLICY_FILE : POLICY_FILE;
    let policy: Policy;
    try {
      policy = parsePolicy(text, name);
    } catch (error) {
      return this.#publish({ ...this.#current, team, fault: { message: messageOf(error), text } });
    }
    const isKnown = this.#current.version > 0 && text === this.#current.text;
    const { version } = isKnown ? this.#current : this.#record(text, policy, { by: name });
    return this.#publish({ version, text, policy, team });
  }

  #own(): PolicyState {
    const current = this.#read();
    if (current.team) throw new UserError('This machine follows its team’s policy. Change it on the team’s server.');
    return current;
  }

  #editable(): PolicyState {
    const current = this.#own();
    if (current.fault) throw new UserError(`${current.fault.message} Correct the file first.`);
    return current;
  }

  #save(text: string, authorship: Authorship): PolicyState {
    const policy = parsePolicy(text, 'The policy');
    if (text === this.#current.text && !this.#current.fault) return this.#current;
    writeThroughLink(join(this.folder, POLICY_FILE), text);
    return this.#publish({ version: this.#record(text, policy, authorship).version, text, policy, team: false });
  }

  #record(text: string, policy: Policy, { by, note }: Authorship): PolicyVersion {
    const isFirst = this.#current.version === 0;
    const changes = changesBetween(this.#current.policy, policy);
    const lines = changes.length > 0 ? changes.map(describeChange) : ['comments or layout only'];
    const story = redact(`Policy changed by ${by}${note ? ` (${note})` : ''}: ${lines.join('\n')}`);
    const event = isFirst ? undefined : storeNotice(this.db, by, { code: 'policy-changed', text: story });
    return addPolicyVersion(this.db, { time: Date.now(), author: by, note, text, changes, event });
  }

  #publish(state: PolicyState): PolicyState {
    if (isDeepStrictEqual(state, this.#current)) return this.#current;
    this.#current = state;
    for (const listener of this.#listeners) listener(state);
    this.db.changes.announce('policy');
    return state;
  }
}

/** A link into a dotfiles repository stays a link. It is touched, since proxies watch only the folder that it is in. */
function writeThroughLink(file: string, text: string): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  writeAtomically(target, text, statSync(target, { throwIfNoEntry: false })?.mode);
  if (target !== file) lutimesSync(file, new Date(), new Date());
}

function withoutOnce(text: string, isOver: (id: string) => boolean): string {
  return parsePolicy(text).exceptions.reduceRight(
    (rest, { id, once }, index) =>
      once && id && isOver(id) ? setInJsonc(rest, ['exceptions', index], undefined) : rest,
    text,
  );
}

function conflict(what: string): TRPCError {
  const message = `Someone else changed ${what} meanwhile, so nothing was saved. Look at their change, then try again.`;
  return new TRPCError({ code: 'CONFLICT', message });
}
