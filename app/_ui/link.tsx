// biome-ignore lint/style/noRestrictedImports: every other file takes its link from here
import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

/**
 * A link within the dashboard. It never prefetches: dozens of such requests would hold up the page's own data,
 * and in a static export `prefetch={true}` is answered with HTML, after which the link leads nowhere.
 */
export function Link(props: Omit<ComponentProps<typeof NextLink>, 'prefetch'>): ReactNode {
  return <NextLink {...props} prefetch={false} />;
}
