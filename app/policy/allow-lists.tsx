import { X } from 'lucide-react';
import { type FormEvent, type ReactNode, useState } from 'react';
import type { Policy } from '../../proxy/policy/schema';
import { Button } from '../_ui/button';
import { Input, Select } from '../_ui/form';
import { Inline, Scroll, Section } from '../_ui/frame';
import { Code } from '../_ui/text';
import { DecisionSelect, Entries } from './controls';
import { END, useEditor } from './editor';
import styles from './policy.module.css';

const LISTS: Record<keyof Policy['allowed'], [title: string, example: string]> = {
  agents: ['Agents', 'claude'],
  models: ['Models', 'gemini-*'],
  providers: ['Providers', 'anthropic'],
  signIn: ['Sign-in methods', 'gateway'],
  modes: ['Modes', 'default'],
  mcpServers: ['MCP servers', 'idea'],
  fetchDomains: ['Fetch domains', '*.android.com'],
};

const RECORD_OPTIONS = [
  { value: 'everything', label: 'Actions and conversation' },
  { value: 'actions', label: 'Actions only' },
] as const;

export function AllowLists(): ReactNode {
  const { policy, readOnly, save } = useEditor();
  return (
    <Scroll padded className={styles.cards}>
      <Section card title="What may be used" actions={<span className="muted">* stands for any text</span>}>
        <ul className={styles.lists}>
          {Object.entries(LISTS).map(([key, [title, example]]) => (
            <WordList
              key={key}
              title={title}
              example={example}
              path={['allowed', key]}
              words={policy.allowed[key as keyof typeof LISTS]}
              restricts
            />
          ))}
        </ul>
      </Section>
      <Entries
        title="MCP tools"
        noun="a decision on MCP tools"
        purpose="Allow, ask about or deny single tools, such as the IDE’s build, emulator and Logcat tools."
        rows={Object.entries(policy.mcpTools).map(([name, decision]) => ({ name, decision, path: ['mcpTools', name] }))}
        columns={[
          { id: 'tool', header: 'Server and tool', cell: ({ name }) => <Code text={name} /> },
          {
            id: 'decision',
            header: 'Decision',
            width: 104,
            cell: ({ name, decision, path }) => (
              <DecisionSelect
                quiet
                label={`Decision on ${name}`}
                value={decision}
                onChange={(value) => save({ path, value })}
              />
            ),
          },
        ]}
        fields={[
          { name: 'tool', label: 'Server and tool', example: 'idea/execute_*' },
          { name: 'decision', label: 'Decision', decision: 'ask' },
        ]}
        toEdit={({ tool = '', decision }) => ({ path: ['mcpTools', tool], value: decision })}
      />
      <Section card title="What leaves the machine">
        <ul className={styles.lists}>
          <WordList
            title="Sandbox hosts"
            example="repo.example.com:443"
            path={['sandbox', 'allowedDomains']}
            words={policy.sandbox.allowedDomains}
          />
          <li>
            <h3>Recorded</h3>
            <Inline>
              <Select
                label="What is recorded"
                options={RECORD_OPTIONS}
                value={policy.record}
                disabled={readOnly}
                onChange={(value) => save({ path: ['record'], value })}
              />
            </Inline>
          </li>
        </ul>
      </Section>
    </Scroll>
  );
}

interface WordListProps {
  title: string;
  example: string;
  path: string[];
  words: string[] | undefined;
  /** Without the list everything is allowed, and with an empty one nothing. */
  restricts?: boolean;
}

function WordList({ title, example, path, words, restricts }: WordListProps): ReactNode {
  const { readOnly, save } = useEditor();
  const [draft, setDraft] = useState('');
  const add = (event: FormEvent): void => {
    event.preventDefault();
    const value = draft.trim();
    if (value && !words?.includes(value)) save({ path: [...path, END], value }, () => setDraft(''));
  };
  return (
    <li>
      <h3>{title}</h3>
      <Inline>
        {!words?.length && <span className="muted">{words ? 'None' : 'Any'}</span>}
        {words?.map((word, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the file may hold a word twice
          <span key={index} className={styles.word}>
            <Code text={word} />
            {!readOnly && (
              <button type="button" aria-label={`Remove ${word}`} onClick={() => save({ path: [...path, index] })}>
                <X />
              </button>
            )}
          </span>
        ))}
        {restricts && words && !readOnly && (
          <Button variant="ghost" className={styles.link} onClick={() => save({ path })}>
            Allow any
          </Button>
        )}
      </Inline>
      {!readOnly && (
        <form onSubmit={add}>
          <Input
            aria-label={`Add to ${title}`}
            placeholder={`${words ? 'Add' : 'Limit to'}, e.g. ${example}`}
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
          />
        </form>
      )}
    </li>
  );
}
