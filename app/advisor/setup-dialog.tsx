import { skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { CircleCheck, PlugZap } from 'lucide-react';
import { type FormEvent, type ReactNode, useId, useState } from 'react';
import { needsKey, PROVIDER_DEFAULTS, type ProviderName, serviceOf } from '../../proxy/advisor/service';
import { AdvisorSettings } from '../../proxy/advisor/settings';
import { api, client, type Outputs } from '../_ui/api';
import { Button } from '../_ui/button';
import { Field, Input, Select } from '../_ui/form';
import { Dialog } from '../_ui/overlay';
import { Banner } from '../_ui/states';
import { Revealed } from '../_ui/text';
import { toast } from '../_ui/toast';
import styles from './advisor.module.css';
import type { Setup } from './state';
import { answeredBy } from './try-command';

const PROVIDERS = Object.entries(PROVIDER_DEFAULTS).map(([value, { title }]) => ({
  value: value as ProviderName,
  label: title,
}));

const ADDRESS_HINTS: Record<ProviderName, string> = {
  typesafe: 'Also OpenRouter (https://openrouter.ai/api) or Ollama (http://localhost:11434).',
  openai: 'Also Ollama (http://localhost:11434/v1) or LM Studio (http://localhost:1234/v1).',
  anthropic: 'Leave it empty unless you use a gateway.',
};

export const ABOVE_THRESHOLD = { deny: 'Refuse', ask: 'Ask the user' };
export const ON_FAILURE = { allow: 'Let it run, and warn', deny: 'Refuse' };

const optionsOf = <Value extends string>(labels: Record<Value, string>): { value: Value; label: string }[] =>
  (Object.keys(labels) as Value[]).map((value) => ({ value, label: labels[value] }));

function keyHint(source: Outputs['advisor']['keySource'] | undefined, isNeeded: boolean): string {
  if (source === 'stored') return 'A key is stored for this address. Leave this empty to keep it.';
  if (source) return `${source} is set, and comes before a stored key.`;
  return `Kept in this machine's data folder, and sent to this address only.${isNeeded ? '' : ' A local server may need none.'}`;
}

export function SetupDialog({ setup, onClose }: { setup: Setup; onClose: () => void }): ReactNode {
  const form = useId();
  // What the form started from: only what the user changes is saved, and a change by someone else is noticed.
  const [{ settings: before, version: base }] = useState(setup);
  const [draft, setDraft] = useState({ ...before, provider: before.provider ?? 'typesafe' });
  const [typedKey, setTypedKey] = useState('');
  const key = typedKey.trim() || undefined;
  const faults = AdvisorSettings.safeParse(draft).error?.issues.map(({ path }) => path[0]) ?? [];
  const isValid = faults.length === 0;

  const keySource = useQuery(api.advisor.keySource.queryOptions(isValid ? draft : skipToken)).data;
  const removeKey = useMutation(api.advisor.removeKey.mutationOptions());
  const test = useMutation(api.advisor.rate.mutationOptions());
  const save = useMutation({
    mutationFn: async (next: AdvisorSettings): Promise<void> => {
      const edits = (Object.keys(AdvisorSettings.shape) as (keyof AdvisorSettings)[])
        .filter((name) => next[name] !== before[name])
        .map((name) => ({ path: ['advisor', name], value: next[name] }));
      if (edits.length > 0) await client.policy.edit.mutate({ base, edits });
      if (key && next.provider) await client.advisor.storeKey.mutate({ settings: draft, key });
      toast(next.provider ? 'The advisor is set up.' : 'The advisor is off.');
    },
    onSuccess: onClose,
  });

  const change = (part: Partial<typeof draft>): void => {
    setDraft({ ...draft, ...part });
    test.reset();
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (isValid) save.mutate(draft);
  };
  const defaults = PROVIDER_DEFAULTS[draft.provider];

  return (
    <Dialog
      open
      onOpenChange={onClose}
      width={540}
      title="Set up the advisor"
      description="Commands that the rules pass are sent to this model, with their folder and without their secrets."
      footer={
        <>
          {before.provider && setup.mayEdit && (
            <Button variant="ghost" onClick={() => save.mutate({ ...before, provider: undefined })}>
              Turn off
            </Button>
          )}
          <span className="spacer" />
          <Button icon={PlugZap} disabled={!isValid} onClick={() => test.mutate({ settings: draft, key })}>
            {test.isPending ? 'Testing…' : 'Test connection'}
          </Button>
          <Button variant="primary" type="submit" form={form} disabled={!isValid || save.isPending}>
            Save
          </Button>
        </>
      }
    >
      <form id={form} className={styles.setup} onSubmit={submit}>
        {!setup.mayEdit && <Banner>Your team's policy sets the advisor. Only the key is this machine's own.</Banner>}
        <fieldset disabled={!setup.mayEdit}>
          <Field label="Provider">
            <Select
              label="Provider"
              options={PROVIDERS}
              value={draft.provider}
              disabled={!setup.mayEdit}
              onChange={(provider) => {
                change({ provider, baseUrl: undefined, model: undefined });
                setTypedKey('');
              }}
            />
          </Field>
          <Field label="Model">
            <Input
              mono
              placeholder={defaults.model}
              value={draft.model ?? ''}
              onChange={({ target }) => change({ model: target.value || undefined })}
            />
          </Field>
        </fieldset>
        <Field
          label="Base URL"
          hint={ADDRESS_HINTS[draft.provider]}
          error={faults.includes('baseUrl') && 'Give an http:// or https:// address, without a password in it.'}
        >
          <Input
            mono
            disabled={!setup.mayEdit}
            placeholder={defaults.baseUrl}
            value={draft.baseUrl ?? ''}
            aria-invalid={faults.includes('baseUrl')}
            onChange={({ target }) => change({ baseUrl: target.value.trim() || undefined })}
          />
        </Field>
        <div className={styles.keyRow}>
          <Field label="Key" hint={keyHint(keySource, !isValid || needsKey(serviceOf(draft)))}>
            <Input
              mono
              type="password"
              autoComplete="new-password"
              value={typedKey}
              onChange={({ target }) => {
                setTypedKey(target.value);
                test.reset();
              }}
            />
          </Field>
          {keySource === 'stored' && <Button onClick={() => removeKey.mutate()}>Remove key</Button>}
        </div>
        <fieldset disabled={!setup.mayEdit}>
          <Field label="Above the threshold">
            <Select
              label="Above the threshold"
              options={optionsOf(ABOVE_THRESHOLD)}
              value={draft.aboveThreshold}
              disabled={!setup.mayEdit}
              onChange={(aboveThreshold) => change({ aboveThreshold })}
            />
          </Field>
          <Field label="If it fails">
            <Select
              label="If it fails"
              options={optionsOf(ON_FAILURE)}
              value={draft.onFailure}
              disabled={!setup.mayEdit}
              onChange={(onFailure) => change({ onFailure })}
            />
          </Field>
          <Field label="Deadline, ms" error={faults.includes('timeoutMs') && 'From 100 to 120,000.'}>
            <Input
              inputMode="numeric"
              defaultValue={draft.timeoutMs}
              aria-invalid={faults.includes('timeoutMs')}
              onChange={({ target }) => change({ timeoutMs: Number(target.value) })}
            />
          </Field>
        </fieldset>
        {test.data && (
          <Banner tone={test.data.error ? 'danger' : 'success'} icon={test.data.error ? undefined : CircleCheck}>
            <Revealed text={test.data.error ?? `Connected. ${answeredBy(test.data)}`} />
          </Banner>
        )}
      </form>
    </Dialog>
  );
}
