'use client';
import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './_ui/button';
import { Page } from './_ui/frame';
import { Empty } from './_ui/states';

export default function Failed({ error }: { error: Error }): ReactNode {
  return (
    <Page title="Error">
      <Empty
        icon={CircleAlert}
        title="This page failed"
        actions={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {error.message}
      </Empty>
    </Page>
  );
}
