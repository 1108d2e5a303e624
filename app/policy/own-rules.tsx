import type { ReactNode } from 'react';
import type { Policy } from '../../proxy/policy/schema';
import { Scroll } from '../_ui/frame';
import { Code, Revealed } from '../_ui/text';
import { DecisionSelect, Entries, type FormField, type Placed } from './controls';
import { END, useEditor } from './editor';
import styles from './policy.module.css';

const REASON: FormField = {
  name: 'reason',
  label: 'Reason',
  optional: true,
  hint: 'The agent is told this, so say what to do instead.',
};

const reasonColumn = {
  id: 'reason',
  header: 'Reason',
  hideBelow: 800,
  cell: ({ reason = '' }: { reason?: string }): ReactNode => (
    <span className="muted" title={reason}>
      <Revealed text={reason} />
    </span>
  ),
} as const;

export function OwnRules(): ReactNode {
  const { policy, save } = useEditor();
  return (
    <Scroll padded className={styles.cards}>
      <Entries
        title="Paths"
        noun="a path rule"
        purpose="Protect more files, or open some that a built-in rule protects. A path gets the same verdict from a file tool and from the shell."
        rows={policy.paths.map((rule, index) => ({ ...rule, path: ['paths', index], name: rule.pattern }))}
        columns={[
          {
            id: 'pattern',
            header: 'Pattern',
            cell: ({ pattern }) => (
              <span className={styles.wrapped}>
                <Code text={pattern} />
              </span>
            ),
          },
          reasonColumn,
          ...(['read', 'write'] as const).map((access) => ({
            id: access,
            header: access === 'read' ? 'Read' : 'Write',
            width: 104,
            cell: (rule: Placed<Policy['paths'][number]>) => (
              <DecisionSelect
                quiet
                optional
                label={`Decision to ${access} ${rule.pattern}`}
                value={rule[access]}
                onChange={(value) => save({ path: [...rule.path, access], value })}
              />
            ),
          })),
        ]}
        fields={[
          {
            name: 'pattern',
            label: 'Pattern',
            example: 'app/src/main/assets/**',
            hint: 'As in .gitignore, from the project’s root. It may also be absolute, or start with ~/.',
          },
          { name: 'read', label: 'Read', decision: 'unset', optional: true },
          { name: 'write', label: 'Write', decision: 'deny', optional: true },
          REASON,
        ]}
        toEdit={(value) => ({ path: ['paths', END], value })}
      />
      <Entries
        title="Commands"
        noun="a command rule"
        purpose="Decide on a program of your own by its name and arguments. It is found inside pipes and wrappers too."
        rows={policy.commands.map((rule, index) => ({ ...rule, path: ['commands', index], name: rule.id }))}
        columns={[
          {
            id: 'command',
            header: 'Command',
            cell: ({ program, args }) => (
              <span className={styles.wrapped}>
                <Code text={[program, ...args].join(' ')} />
              </span>
            ),
          },
          reasonColumn,
          { id: 'id', header: 'Rule id', width: 240, hideBelow: 560, cell: ({ id }) => <Code text={id} /> },
          {
            id: 'decision',
            header: 'Decision',
            width: 104,
            cell: ({ id, decision, path }) => (
              <DecisionSelect
                quiet
                label={`Decision of ${id}`}
                value={decision}
                onChange={(value) => save({ path: [...path, 'decision'], value })}
              />
            ),
          },
        ]}
        fields={[
          { name: 'program', label: 'Program', example: 'fastlane' },
          {
            name: 'args',
            label: 'Arguments',
            example: 'deploy --production',
            optional: true,
            hint: 'Words and flags that must all be there, in any order.',
          },
          { name: 'decision', label: 'Decision', decision: 'ask' },
          REASON,
        ]}
        toEdit={({ program, args: words, ...rest }) => {
          const args = words?.split(/\s+/) ?? [];
          const id = `custom.${[program, ...args.map((word) => word.replace(/^-+/, ''))].join('-')}`;
          return { path: ['commands', END], value: { id, program, args, ...rest } };
        }}
      />
    </Scroll>
  );
}
