import { useMutation } from '@tanstack/react-query';
import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { ConnectIde } from '../_ide/connect-ide';
import { ImportButton } from '../_ide/import-logs';
import { Logo } from '../_shell/logo';
import { api } from '../_ui/api';
import { Button } from '../_ui/button';
import { Inline, Scroll, Section } from '../_ui/frame';
import { useIsAdmin, useStatus } from '../_ui/status';
import styles from './overview.module.css';

function Welcome(): ReactNode {
  const isAdmin = useIsAdmin();
  const load = useMutation(api.demo.load.mutationOptions());
  return (
    <Scroll>
      <div className={styles.welcome}>
        <header>
          <Logo size={40} />
          <h2>No sessions yet</h2>
          <p className="muted">
            Once your IDE starts its agent through acp-guard, every prompt, action and verdict appears here as it
            happens.
          </p>
          {isAdmin && (
            <Inline>
              <Button
                variant="primary"
                icon={FlaskConical}
                disabled={load.isPending}
                onClick={() => load.mutate(undefined)}
              >
                {load.isPending ? 'Recording the samples…' : 'Load sample sessions'}
              </Button>
              <ImportButton />
            </Inline>
          )}
        </header>
        <Section card title="Connect an IDE">
          <div className={styles.padded}>
            <ConnectIde />
          </div>
        </Section>
      </div>
    </Scroll>
  );
}

/** Its children, or how to get started while the server holds no session. */
export function OrWelcome({ unless, children }: { unless?: boolean; children: ReactNode }): ReactNode {
  return useStatus()?.empty && !unless ? <Welcome /> : children;
}
