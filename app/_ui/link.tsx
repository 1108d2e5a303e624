import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

/** A link within the dashboard. It does not prefetch: dozens of such requests would hold up the page's own data. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}
