import { Ban, Check, CircleHelp, Eye, Hourglass, type LucideIcon, UserCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Outcome } from '../../proxy/audit/schema';
import type { Decision } from '../../proxy/policy/action';
import styles from './badge.module.css';

/** `danger` was stopped, `warning` was a question, `alert` got through. */
export type Tone = 'neutral' | 'info' | 'success' | 'warning' | 'danger' | 'alert';

export interface Look {
  tone: Tone;
  icon: LucideIcon;
  label: string;
}

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, title, children }: BadgeProps): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

export const VERDICTS = {
  prevented: { tone: 'danger', icon: Ban, label: 'Blocked' },
  observed: { tone: 'alert', icon: Eye, label: 'Not prevented' },
  pending: { tone: 'warning', icon: Hourglass, label: 'Waiting' },
  approved: { tone: 'warning', icon: UserCheck, label: 'Approved' },
  allowed: { tone: 'neutral', icon: Check, label: 'Allowed' },
} satisfies Record<Outcome | 'approved', Look>;

const DECISIONS: Record<Decision, Look> = {
  deny: { tone: 'danger', icon: Ban, label: 'Deny' },
  ask: { tone: 'warning', icon: CircleHelp, label: 'Ask' },
  allow: { tone: 'neutral', icon: Check, label: 'Allow' },
};

interface Judged {
  decision?: Decision | null;
  outcome?: Outcome | null;
  verdict?: { unknown?: boolean };
}

export function verdictLook({ decision, outcome, verdict }: Judged): Look {
  if (outcome === 'observed' && verdict?.unknown) return { tone: 'neutral', icon: CircleHelp, label: 'Unknown' };
  if (!outcome) return DECISIONS[decision ?? 'allow'];
  return VERDICTS[outcome === 'allowed' && decision === 'ask' ? 'approved' : outcome];
}

/** What became of an action; without an outcome, what a rule decides. */
export function VerdictBadge(judged: Judged): ReactNode {
  const { tone, icon, label } = verdictLook(judged);
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}
