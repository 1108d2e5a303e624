'use client';

import type { ReactNode } from 'react';
import { SearchInput, Select } from '../_ui/form';
import { Page } from '../_ui/frame';
import { Split } from '../_ui/split';
import { IncidentDetail } from './incident-detail';
import { IncidentList } from './incident-list';
import { useIncidentsView } from './view';

const FATE_OPTIONS = [
  { value: 'any', label: 'Any outcome' },
  { value: 'observed', label: 'Not prevented' },
  { value: 'prevented', label: 'Blocked' },
  { value: 'approved', label: 'Approved' },
] as const;

const ORDER_OPTIONS = [
  { value: 'latest', label: 'Latest first' },
  { value: 'frequent', label: 'Most frequent first' },
  { value: 'urgent', label: 'Not prevented first' },
] as const;

export default function IncidentsPage(): ReactNode {
  const [{ q, outcome, order, incident }, setView] = useIncidentsView();
  return (
    <Page
      title="Incidents"
      hasDetail={incident !== null}
      toolbar={
        <>
          <SearchInput
            label="Filter by rule, target or project"
            value={q}
            onChange={({ target }) => setView({ q: target.value })}
          />
          <Select label="Outcome" options={FATE_OPTIONS} value={outcome} onChange={(outcome) => setView({ outcome })} />
          <Select label="Order" options={ORDER_OPTIONS} value={order} onChange={(order) => setView({ order })} />
        </>
      }
    >
      <Split
        name="incidents"
        list={<IncidentList />}
        detail={incident !== null && <IncidentDetail key={incident} id={incident} />}
      />
    </Page>
  );
}
