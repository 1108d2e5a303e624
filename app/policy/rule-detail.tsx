import { Lock, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { quote } from '../../db/search/parse';
import { Button, IconButton } from '../_ui/button';
import { Segmented } from '../_ui/form';
import { plural } from '../_ui/format';
import { Inline, Scroll, Section, Toolbar } from '../_ui/frame';
import { Link } from '../_ui/link';
import { searchHref } from '../_ui/links';
import { Banner } from '../_ui/states';
import { Code, Revealed } from '../_ui/text';
import { CATALOGUE, type Listed } from './catalogue';
import { DECISIONS } from './controls';
import { useEditor } from './editor';
import styles from './policy.module.css';
import { usePolicyUrl } from './view';

export const hitsHref = (rule: string): string => searchHref(`rule:${quote(rule)}`);

/** A rule's own wording, in which backticks mark code. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) => {
    const Part = index % 2 ? Code : Revealed;
    // biome-ignore lint/suspicious/noArrayIndexKey: a part is known only by its place
    return <Part key={index} text={part} />;
  });
}

export function RuleDetail({ id, hits }: { id: string; hits: number }): ReactNode {
  const [, setUrl] = usePolicyUrl();
  const rule = CATALOGUE.find((each) => each.id === id);
  return (
    <>
      <Toolbar>
        <h2 className="spacer">
          <Code text={id} />
        </h2>
        <Link href={hitsHref(id)}>{plural(hits, 'event')}</Link>
        <IconButton icon={X} label="Close" shortcut="Esc" onClick={() => setUrl({ rule: null })} />
      </Toolbar>
      <Scroll padded role="region" aria-label={`Rule ${id}`}>
        {rule ? (
          <>
            <p>
              <WithCode text={`${rule.summary}.`} />
            </p>
            <Section title="Decision">
              <DecisionControl rule={rule} />
            </Section>
            <Section title="The agent is told">
              <p>
                <WithCode text={rule.reason} />
              </p>
            </Section>
            <Examples title="Stops" commands={rule.examples.stops} />
            <Examples title="Lets pass" commands={rule.examples.passes} />
          </>
        ) : (
          <SetElsewhere tab={id.startsWith('sandbox.') ? 'lists' : 'paths'}>
            This is not a built-in rule. It comes from the policy, from a project’s <code>.acp-guard.json</code> or from
            the sandbox.
          </SetElsewhere>
        )}
      </Scroll>
    </>
  );
}

function SetElsewhere({ tab, children }: { tab: 'paths' | 'lists'; children: ReactNode }): ReactNode {
  const [, setUrl] = usePolicyUrl();
  const open = <Button onClick={() => setUrl({ tab })}>{tab === 'paths' ? 'Custom rules' : 'Allow-lists'}</Button>;
  return (
    <Banner tone="neutral" actions={open}>
      {children}
    </Banner>
  );
}

function DecisionControl({ rule: { id, decision, locked, setOn } }: { rule: Listed }): ReactNode {
  const { policy, readOnly, save } = useEditor();
  if (setOn) return <SetElsewhere tab={setOn}>Your own entries decide.</SetElsewhere>;
  if (locked) {
    return (
      <Banner tone="neutral" icon={Lock}>
        Always denied. No policy, exception or answer lets it pass.
      </Banner>
    );
  }
  return (
    <Inline>
      <Segmented
        label="Decision"
        options={DECISIONS}
        value={policy.rules[id] ?? decision}
        disabled={readOnly}
        onChange={(next) => save({ path: ['rules', id], value: next === decision ? undefined : next })}
      />
      <span className="muted">
        The default is {decision}.{policy.preset === 'observe' && ' Under the observe preset it is only recorded.'}
      </span>
    </Inline>
  );
}

function Examples({ title, commands }: { title: string; commands: string[] }): ReactNode {
  const [, setUrl] = usePolicyUrl();
  if (commands.length === 0) return null;
  return (
    <Section title={title}>
      <ul className={styles.examples}>
        {commands.map((command) => (
          <li key={command}>
            <button type="button" onClick={() => setUrl({ as: 'command', try: command })}>
              <Code text={command} />
              <span>Try</span>
            </button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
