'use client';
import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from './_ui/button';
import { Page } from './_ui/frame';
import { Empty } from './_ui/states';

export default function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is no such page"
        actions={<ButtonLink href="/">Go to the overview</ButtonLink>}
      />
    </Page>
  );
}
