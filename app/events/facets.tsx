import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { CircleMinus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SearchKey } from '../../db/search/keys';
import { agentLabel } from '../_event/words';
import { api } from '../_ui/api';
import { type Look, VERDICTS } from '../_ui/badge';
import { IconButton } from '../_ui/button';
import { baseName, formatCount } from '../_ui/format';
import { Loaded } from '../_ui/states';
import styles from './events.module.css';
import { toggled, valuesIn, withValues } from './terms';

const TITLES: Partial<Record<SearchKey, string>> = { ide: 'IDE', kind: 'Action', layer: 'Decided by' };
const FIRST: SearchKey[] = ['outcome', 'kind', 'project', 'agent', 'person', 'rule'];

function lookOf(key: SearchKey, value: string): Partial<Look> & { label: string } {
  if (key === 'outcome' && value in VERDICTS) return VERDICTS[value as keyof typeof VERDICTS];
  return { label: key === 'project' ? baseName(value) : key === 'agent' ? agentLabel(value) : value };
}

interface FacetProps {
  query: string;
  onChange: (query: string) => void;
}

function Facet({
  name,
  values,
  query,
  onChange,
}: FacetProps & { name: SearchKey; values: { value: string; count?: number }[] }): ReactNode {
  const [included, excluded] = [valuesIn(query, name), valuesIn(query, name, true)];
  // Counted without its own choice, so that a second value can be added to the first.
  const unchosen = useQuery(
    api.events.facets.queryOptions({ query: withValues(query, name, []) }, { enabled: included.length > 0 }),
  );
  const counted = (included.length > 0 && unchosen.data?.facets.find(({ key }) => key === name)?.values) || values;
  // What is chosen stays in view without a match too, so that it can be taken back.
  const unmatched = [...new Set([...included, ...excluded])].filter(
    (value) => !counted.some((each) => each.value === value),
  );
  const all: typeof values = [...counted, ...unmatched.map((value) => ({ value }))];
  const title = TITLES[name] ?? name.charAt(0).toUpperCase() + name.slice(1);
  if (all.length === 0) return null;
  return (
    <>
      <h2>{title}</h2>
      <ul aria-label={title}>
        {all.map(({ value, count }) => {
          const { label, tone, icon: Icon } = lookOf(name, value);
          return (
            <li key={value} className={styles.facet} data-tone={tone} data-excluded={excluded.includes(value)}>
              <button
                type="button"
                title={`${name}:${value}`}
                aria-pressed={included.includes(value)}
                onClick={() => onChange(toggled(query, name, value, false))}
              >
                {Icon && <Icon />}
                <span className="truncate spacer">{label}</span>
                <span className={styles.count}>{count !== undefined && formatCount(count)}</span>
              </button>
              <IconButton
                icon={CircleMinus}
                label={`Exclude ${label}`}
                aria-pressed={excluded.includes(value)}
                onClick={() => onChange(toggled(query, name, value, true))}
              />
            </li>
          );
        })}
      </ul>
    </>
  );
}

export function Facets(props: FacetProps): ReactNode {
  const facets = useQuery(
    api.events.facets.queryOptions({ query: props.query }, { placeholderData: keepPreviousData }),
  );
  const rank = (key: SearchKey): number => (FIRST.includes(key) ? FIRST.indexOf(key) : FIRST.length);
  return (
    <aside className={styles.facets} aria-label="Facets">
      <Loaded query={facets}>
        {(data) => (
          <>
            {data.capped && <h2>Counts are of the newest matches.</h2>}
            {data.facets
              .toSorted((a, b) => rank(a.key) - rank(b.key))
              .map(({ key, values }) => (
                <Facet key={key} name={key} values={values} {...props} />
              ))}
          </>
        )}
      </Loaded>
    </aside>
  );
}
