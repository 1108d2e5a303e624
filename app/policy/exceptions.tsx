import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Exception } from '../../proxy/policy/schema';
import { api } from '../_ui/api';
import { Badge } from '../_ui/badge';
import { baseName, shortPath } from '../_ui/format';
import { Inline, Scroll } from '../_ui/frame';
import { spellHidden } from '../_ui/hidden';
import { Code, Revealed, Time } from '../_ui/text';
import { Entries, type FormField } from './controls';
import { END, useEditor } from './editor';
import styles from './policy.module.css';

const FIELDS: FormField[] = [
  { name: 'rule', label: 'Rule', example: '', hint: 'Its id, as on the Rules tab.' },
  {
    name: 'target',
    label: 'Target',
    optional: true,
    example: '',
    hint: 'The path, branch or table that the verdict names.',
  },
  { name: 'command', label: 'Command', optional: true, example: '', hint: 'The whole command line, exactly.' },
  {
    name: 'project',
    label: 'Project',
    optional: true,
    example: '',
    hint: 'Its root folder. Without one, every project.',
  },
  { name: 'note', label: 'Note', optional: true },
];

function Reach({ rule, target, command, project, once, note }: Exception): ReactNode {
  const path = target && shortPath(target, { project });
  const subject = command ?? path;
  return (
    <div className={styles.exception}>
      <Inline>
        {subject ? <Code text={subject} /> : 'Everything that the rule stops'} {once && <Badge tone="info">Once</Badge>}
      </Inline>
      <span className="muted">
        <Revealed text={[rule, command && path, note].filter(Boolean).join(' · ')} />
      </span>
    </div>
  );
}

export function Exceptions(): ReactNode {
  const { policy } = useEditor();
  const uses = useQuery(api.policy.usage.queryOptions()).data?.exceptions;
  return (
    <Scroll padded className={styles.cards}>
      <Entries
        title="Exceptions"
        noun="an exception"
        purpose="An exception lets one rule pass one thing. The quickest way to one is “Allow in this project” on a stopped event, or “False alarm” on an incident."
        rows={policy.exceptions.map((exception, index) => ({
          ...exception,
          path: ['exceptions', index],
          name: `the exception to ${exception.rule}`,
        }))}
        columns={[
          { id: 'what', header: 'Lets pass', cell: (exception) => <Reach {...exception} /> },
          {
            id: 'project',
            header: 'Project',
            width: 180,
            hideBelow: 560,
            cell: ({ project }) =>
              project ? <span title={spellHidden(project)}>{spellHidden(baseName(project))}</span> : 'Every project',
          },
          {
            id: 'used',
            header: 'Last used',
            width: 100,
            hideBelow: 800,
            cell: ({ id }) => {
              const use = uses?.find((each) => each.id === id);
              return use ? <Time time={use.usedAt} /> : <span className="muted">{id && 'Never'}</span>;
            },
          },
        ]}
        fields={FIELDS}
        toEdit={(entered) => ({ path: ['exceptions', END], value: { id: Date.now().toString(36), ...entered } })}
      />
    </Scroll>
  );
}
