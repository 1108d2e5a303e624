'use client';
import { QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { Tooltip } from 'radix-ui';
import { type ReactNode, useEffect, useState } from 'react';
import { queryClient } from '../_ui/api';
import { useStored } from '../_ui/stored';
import { Toasts } from '../_ui/toast';
import { Shell } from './shell';
import { SignIn, takeTokenFromLink } from './sign-in';

export function App({ children }: { children: ReactNode }): ReactNode {
  const token = useStored('token');
  const refused = useStored('refused');
  const theme = useStored('theme');
  // The pages are static files, and all that they show depends on the browser's storage and address.
  const [isInBrowser, setInBrowser] = useState(false);

  useEffect(() => {
    takeTokenFromLink();
    setInBrowser(true);
    window.addEventListener('hashchange', takeTokenFromLink);
    return () => window.removeEventListener('hashchange', takeTokenFromLink);
  }, []);

  useEffect(() => {
    if (isInBrowser) document.documentElement.dataset.theme = theme ?? 'system';
  }, [isInBrowser, theme]);

  const isSignedIn = token !== null && token !== refused;
  useEffect(() => {
    if (!isSignedIn) queryClient.clear();
  }, [isSignedIn]);

  if (!isInBrowser) return null;
  return (
    <QueryClientProvider client={queryClient}>
      <NuqsAdapter>
        <Tooltip.Provider delayDuration={400} disableHoverableContent>
          {isSignedIn ? <Shell key={token}>{children}</Shell> : <SignIn wasRefused={token !== null} />}
          <Toasts />
        </Tooltip.Provider>
      </NuqsAdapter>
    </QueryClientProvider>
  );
}
