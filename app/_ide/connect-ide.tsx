import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api } from '../_ui/api';
import { Segmented, Select } from '../_ui/form';
import { Loaded } from '../_ui/states';
import { Code, CodeBlock } from '../_ui/text';
import styles from './ide.module.css';

const IDES = [
  { value: 'jetbrains', label: 'JetBrains, Android Studio' },
  { value: 'zed', label: 'Zed' },
] as const;

/** How to put the guard in front of an agent: the command, and the entry that it would write. */
export function ConnectIde(): ReactNode {
  const query = useQuery(api.setup.entries.queryOptions());
  const [ide, setIde] = useState<(typeof IDES)[number]['value']>('jetbrains');
  const [chosen, setChosen] = useState<string>();
  return (
    <Loaded query={query}>
      {({ local, files, agents }) => {
        const agent = agents.find(({ kind, installed }) => (chosen ? kind === chosen : installed)) ?? agents[0];
        return (
          <div className={styles.stack}>
            <p>Run this, then start a new chat in your IDE:</p>
            <CodeBlock text={local ? 'acp-guard setup' : `acp-guard enroll ${location.origin}\nacp-guard setup`} />
            <p className="muted">
              Or add the entry to <Code text={files[ide]} /> yourself:
            </p>
            <div className={styles.row}>
              <Segmented label="IDE" options={IDES} value={ide} onChange={setIde} />
              <Select
                label="Agent"
                options={agents.map(({ kind, label }) => ({ value: kind, label }))}
                value={agent?.kind ?? ''}
                onChange={setChosen}
              />
            </div>
            <CodeBlock text={agent?.text[ide] ?? ''} />
          </div>
        );
      }}
    </Loaded>
  );
}
