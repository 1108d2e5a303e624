import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './globals.css';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { App } from './_shell/app';

export const metadata: Metadata = { icons: '/icon.svg', referrer: 'no-referrer' };

// Runs before the first paint, so that a chosen theme never flashes the other one.
const APPLY_THEME = `document.documentElement.dataset.theme=localStorage.getItem('acp-guard.theme')??'system'`;

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <script>{APPLY_THEME}</script>
      </head>
      <body>
        <App>{children}</App>
      </body>
    </html>
  );
}
