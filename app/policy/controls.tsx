// The controls that the policy's lists share.
import { Plus, Trash2 } from 'lucide-react';
import { type FormEvent, type ReactNode, useId, useState } from 'react';
import type { Decision } from '../../proxy/policy/action';
import type { PolicyEdit } from '../../server/policy/service';
import { verdictLook } from '../_ui/badge';
import { Button, IconButton } from '../_ui/button';
import { Field, Input, Select } from '../_ui/form';
import { Section } from '../_ui/frame';
import { Dialog } from '../_ui/overlay';
import { type Column, Table } from '../_ui/table';
import { useEditor } from './editor';
import styles from './policy.module.css';

export const DECISIONS = (['allow', 'ask', 'deny'] as const).map((value) => {
  const { tone, icon: Icon, label } = verdictLook({ decision: value });
  return {
    value,
    label: (
      <span className={styles.decision} data-tone={tone}>
        <Icon />
        {label}
      </span>
    ),
  };
});
const UNSET = { value: 'unset', label: <span className="muted">As usual</span> } as const;

interface DecisionSelectProps {
  label: string;
  value: Decision | undefined;
  onChange: (decision: Decision | undefined) => void;
  /** Offers to leave the decision to the built-in rules. */
  optional?: boolean;
  /** Without a border, for a table's cell. */
  quiet?: boolean;
}

export function DecisionSelect({ label, value, onChange, optional, quiet }: DecisionSelectProps): ReactNode {
  const { readOnly } = useEditor();
  const options = optional ? [UNSET, ...DECISIONS] : DECISIONS;
  if (readOnly) return options.find((option) => option.value === (value ?? 'unset'))?.label;
  return (
    <Select<Decision | 'unset'>
      label={label}
      className={quiet ? styles.quiet : undefined}
      options={options}
      value={value ?? 'unset'}
      onChange={(next) => onChange(next === 'unset' ? undefined : next)}
    />
  );
}

export interface FormField {
  name: string;
  label: string;
  hint?: string;
  /** Makes it code, and is shown while it is empty. */
  example?: string;
  optional?: boolean;
  /** Makes it a choice of decision, which starts at this one. */
  decision?: Decision | 'unset';
}

/** What was entered, by field. An empty field is missing. */
type Entered = Record<string, string | undefined>;

interface AddProps {
  noun: string;
  fields: FormField[];
  toEdit: (entered: Entered) => PolicyEdit;
}

function AddDialog({ noun, fields, toEdit, onClose }: AddProps & { onClose: () => void }): ReactNode {
  const { save } = useEditor();
  const form = useId();
  const [entered, setEntered] = useState<Entered>(
    Object.fromEntries(fields.map(({ name, decision }) => [name, decision === 'unset' ? undefined : decision])),
  );
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    save(toEdit(Object.fromEntries(fields.map(({ name }) => [name, entered[name]?.trim() || undefined]))), onClose);
  };
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`Add ${noun}`}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit" form={form}>
            Add
          </Button>
        </>
      }
    >
      <form id={form} className={styles.form} onSubmit={submit}>
        {fields.map(({ name, label, hint, example, optional, decision }) => (
          <Field key={name} label={optional && !decision ? `${label} (optional)` : label} hint={hint}>
            {decision ? (
              <DecisionSelect
                label={label}
                optional={optional}
                value={entered[name] as Decision | undefined}
                onChange={(value) => setEntered({ ...entered, [name]: value })}
              />
            ) : (
              <Input
                mono={example !== undefined}
                required={!optional}
                placeholder={example}
                value={entered[name] ?? ''}
                onChange={({ target }) => setEntered({ ...entered, [name]: target.value })}
              />
            )}
          </Field>
        ))}
      </form>
    </Dialog>
  );
}

/** An entry of one of the policy's lists or maps, and where it is in the file. */
export type Placed<Item> = Item & { path: PolicyEdit['path']; name: string };

interface EntriesProps<Item> extends AddProps {
  title: string;
  /** Shown while there are no entries. */
  purpose: string;
  rows: Placed<Item>[];
  columns: Column<Placed<Item>>[];
}

/** A card that lists entries of the policy, with the means to add and remove them. */
export function Entries<Item>({ title, purpose, rows, columns, ...adding }: EntriesProps<Item>): ReactNode {
  const { readOnly, save } = useEditor();
  const [isAdding, setAdding] = useState(false);
  const removal: Column<Placed<Item>> = {
    id: 'remove',
    header: <span className="visually-hidden">Remove</span>,
    width: 48,
    cell: ({ name, path }) => (
      <IconButton icon={Trash2} className={styles.remove} label={`Remove ${name}`} onClick={() => save({ path })} />
    ),
  };
  return (
    <Section
      card
      title={title}
      actions={
        !readOnly && (
          <Button variant="ghost" icon={Plus} aria-label={`Add ${adding.noun}`} onClick={() => setAdding(true)}>
            Add
          </Button>
        )
      }
    >
      {isAdding && <AddDialog {...adding} onClose={() => setAdding(false)} />}
      {rows.length === 0 ? (
        <p className={`${styles.purpose} muted`}>{purpose}</p>
      ) : (
        <Table
          label={title}
          rows={rows}
          rowId={({ path }) => path.join()}
          columns={readOnly ? columns : [...columns, removal]}
        />
      )}
    </Section>
  );
}
