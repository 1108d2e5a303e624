import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Lock, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, type Outputs } from '../_ui/api';
import { Badge, VerdictBadge } from '../_ui/badge';
import { IconButton } from '../_ui/button';
import { Input, Select } from '../_ui/form';
import { shortPath } from '../_ui/format';
import { Inline } from '../_ui/frame';
import { Code } from '../_ui/text';
import styles from './policy.module.css';
import { WithCode } from './rule-detail';
import { usePolicyUrl } from './view';

const KINDS = [
  { value: 'command', label: 'Try a command', example: 'git push --force origin main' },
  { value: 'write', label: 'Try a write', example: '.github/workflows/ci.yml' },
  { value: 'read', label: 'Try a read', example: '~/.ssh/id_ed25519' },
] as const;

/** Judges a command or a path by the policy in force. Nothing is run or recorded. */
export function Trial(): ReactNode {
  const [url, setUrl] = usePolicyUrl();
  const text = url.try.trim();
  const { data, error } = useQuery(
    api.policy.try.queryOptions(
      { kind: url.as, text, project: url.in.trim() || undefined },
      { enabled: text !== '', placeholderData: keepPreviousData },
    ),
  );
  return (
    <section className={styles.trial} aria-label="Try the policy">
      <div className={styles.question}>
        <Select label="What to try" options={KINDS} value={url.as} onChange={(as) => setUrl({ as })} />
        <Input
          mono
          aria-label="Command or path"
          placeholder={`e.g. ${KINDS.find(({ value }) => value === url.as)?.example}`}
          maxLength={2000}
          value={url.try}
          onChange={({ target }) => setUrl({ try: target.value })}
        />
        <Input
          mono
          aria-label="Project folder"
          placeholder="Project folder (optional)"
          value={url.in}
          onChange={({ target }) => setUrl({ in: target.value })}
        />
      </div>
      <div role="status" className={styles.answer}>
        {text && (error ? <p className={styles.fault}>{error.message}</p> : data && <Answer {...data} />)}
      </div>
    </section>
  );
}

function Answer({ verdict, effects, place }: Outputs['policy']['try']): ReactNode {
  const [, setUrl] = usePolicyUrl();
  const isDecided = verdict.rule !== 'default';
  return (
    <>
      <Inline>
        <VerdictBadge decision={verdict.decision} />
        {verdict.locked && <Badge icon={Lock}>Locked</Badge>}
        {verdict.exception && <Badge tone="info">By an exception</Badge>}
        {verdict.unenforced && <Badge tone="alert">Only observed</Badge>}
        {isDecided ? (
          <button type="button" className={styles.link} onClick={() => setUrl({ tab: 'rules', rule: verdict.rule })}>
            <Code text={verdict.rule} />
          </button>
        ) : (
          <span className="muted">No rule objects.</span>
        )}
        <span className="spacer" />
        <IconButton icon={X} label="Clear" onClick={() => setUrl({ try: null })} />
      </Inline>
      {isDecided && (
        <p>
          <WithCode text={verdict.reason} />
        </p>
      )}
      {effects.length > 0 && (
        <Inline className={styles.effects}>
          {[...new Map(effects.map((effect) => [JSON.stringify(effect), effect]))].map(([key, { verb, target }]) => (
            <span key={key}>
              <span className="muted">{verb}</span> <Code text={shortPath(target, place)} />
            </span>
          ))}
        </Inline>
      )}
      {verdict.unknown && <p className="muted">This depends on what is in the project, which was not looked at.</p>}
    </>
  );
}
