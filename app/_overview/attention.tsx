import { useQuery } from '@tanstack/react-query';
import { Gauge, ShieldHalf, Siren } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, type Outputs } from '../_ui/api';
import { type Look, VERDICTS } from '../_ui/badge';
import { formatCount } from '../_ui/format';
import { Link } from '../_ui/link';
import { searchHref } from '../_ui/links';
import styles from './overview.module.css';

interface TileProps extends Look {
  count?: number;
  href: string;
  hint: string;
}

function Tile({ label, icon: Icon, tone, count, href, hint }: TileProps): ReactNode {
  return (
    <Link className={styles.tile} href={href} data-tone={count ? tone : 'neutral'}>
      <span>
        <Icon />
        {label}
      </span>
      <strong>{count === undefined ? '–' : formatCount(count)}</strong>
      <span className="muted">{hint}</span>
    </Link>
  );
}

/** The four numbers that should all be zero. */
export function Attention({ overview }: { overview: Outputs['overview']['get'] }): ReactNode {
  const open = useQuery(api.incidents.list.queryOptions({ state: 'open', order: 'urgent', limit: 5 })).data?.counts
    .open;
  const figure = ({ count, query }: typeof overview.observed): Pick<TileProps, 'count' | 'href'> => ({
    count,
    href: searchHref(query),
  });
  return (
    <section className={styles.tiles} aria-label="Needs attention">
      <Tile
        label="Open incidents"
        icon={Siren}
        tone="danger"
        count={open}
        href="/incidents"
        hint="Waiting for a review"
      />
      <Tile {...VERDICTS.observed} {...figure(overview.observed)} hint="Seen, but not stopped" />
      <Tile
        label="Weak coverage"
        icon={ShieldHalf}
        tone="warning"
        {...figure(overview.weakSessions)}
        hint="Sessions without a hook"
      />
      <Tile
        label="Advisor failures"
        icon={Gauge}
        tone="warning"
        {...figure(overview.advisorFailures)}
        hint="Commands left unrated"
      />
    </section>
  );
}
