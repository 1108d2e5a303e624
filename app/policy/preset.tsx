import { type ReactNode, useState } from 'react';
import type { Policy } from '../../proxy/policy/schema';
import { Button } from '../_ui/button';
import { Segmented } from '../_ui/form';
import { Dialog } from '../_ui/overlay';
import { useEditor, usePolicyView } from './editor';
import styles from './policy.module.css';

const PRESETS = [
  {
    value: 'observe',
    label: 'Observe',
    meaning: 'Only the locked rules stop anything. What the others object to is recorded, and goes ahead.',
  },
  { value: 'standard', label: 'Standard', meaning: 'Stops what cannot be undone, and lets ordinary work through.' },
  {
    value: 'strict',
    label: 'Strict',
    meaning: 'Asks before every write and every command that may change something, and requires the sandbox.',
  },
] as const;

export function Preset(): ReactNode {
  const { version } = usePolicyView();
  const { policy, readOnly, save } = useEditor();
  const [wanted, setWanted] = useState<Policy['preset']>();
  const [current, next] = [policy.preset, wanted].map((preset) => PRESETS.find(({ value }) => value === preset));
  const close = (): void => setWanted(undefined);
  return (
    <>
      <Segmented label="Preset" options={PRESETS} value={policy.preset} onChange={setWanted} disabled={readOnly} />
      <span className={`${styles.meaning} muted truncate`}>{current?.meaning}</span>
      <span className={`${styles.version} muted`}>Version {version}</span>
      {next && (
        <Dialog
          open
          onOpenChange={close}
          title={`Switch to the ${next.value} preset?`}
          description={`${next.meaning} Running agents follow at once.`}
          footer={
            <>
              <Button onClick={close}>Cancel</Button>
              <Button variant="primary" onClick={() => save({ path: ['preset'], value: next.value }, close)}>
                Switch
              </Button>
            </>
          }
        />
      )}
    </>
  );
}
