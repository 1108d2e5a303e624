import { type ReactNode, useState } from 'react';
import { queryClient } from '../_ui/api';
import { Button } from '../_ui/button';
import { Field, Input } from '../_ui/form';
import { writeStored } from '../_ui/stored';
import { CodeBlock } from '../_ui/text';
import { Logo } from './logo';
import styles from './sign-in.module.css';

const tokenIn = (link: string): string | null => new URLSearchParams(link.split('#')[1]).get('token');

function signIn(token: string): void {
  queryClient.clear();
  writeStored('refused', null);
  // Encoded, so that whatever was pasted is fit for a header.
  writeStored('token', encodeURIComponent(token.trim()));
}

export const signOut = (): void => writeStored('token', null);

/** Keeps the token of a sign-in link, and takes it out of the address and the history. */
export function takeTokenFromLink(): void {
  const token = tokenIn(location.hash);
  if (!token) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  signIn(token);
}

/** Stands in for whichever page was asked for, so that the page appears once any tab has signed in. */
export function SignIn({ wasRefused }: { wasRefused: boolean }): ReactNode {
  const [text, setText] = useState('');
  const isOnThisMachine = ['127.0.0.1', 'localhost', '[::1]'].includes(location.hostname);
  return (
    <main className={styles.screen}>
      <title>Sign in · acp-guard</title>
      <div className={styles.card}>
        <Logo size={40} />
        <h1>Sign in to acp-guard</h1>
        {isOnThisMachine ? (
          <>
            <p className="muted">
              Run this in a terminal. It signs your browser in, and this page then opens by itself.
            </p>
            <CodeBlock text="acp-guard open" />
            <div className={styles.or}>or</div>
          </>
        ) : (
          <p className="muted">An administrator of this server can make a token for you.</p>
        )}
        <form
          onSubmit={(event) => {
            event.preventDefault();
            signIn(tokenIn(text) ?? text);
          }}
        >
          <Field
            label="Sign-in link or token"
            error={wasRefused && 'The server does not accept that token. It may have been revoked.'}
          >
            <Input
              type="password"
              required
              value={text}
              aria-invalid={wasRefused}
              onChange={(event) => setText(event.target.value)}
            />
          </Field>
          <Button type="submit" variant="primary">
            Sign in
          </Button>
        </form>
      </div>
    </main>
  );
}
