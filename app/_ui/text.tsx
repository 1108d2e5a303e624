import clsx from 'clsx';
import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { IconButton } from './button';
import { baseName, formatAgo, formatClock, formatDateTime, MINUTE, type Place, shortPath } from './format';
import { codePointName, spellHidden, splitHidden } from './hidden';
import styles from './text.module.css';
import { toast } from './toast';

/** Text from an agent, with each hidden or bidirectional character replaced by its code point. */
export function Revealed({ text }: { text: string }): ReactNode {
  return splitHidden(text).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: a character is known only by its place
      <span key={index} className={styles.hidden} title="A hidden character">
        {codePointName(part)}
      </span>
    ),
  );
}

/** A command, a rule's id or the like, within a line. */
export function Code({ text }: { text: string }): ReactNode {
  return (
    <code className={styles.code}>
      <Revealed text={text} />
    </code>
  );
}

interface CodeBlockProps {
  text: string;
  /** The part to mark as offending. */
  highlight?: string;
  className?: string;
}

/** Several lines of code, with a button that copies them. */
export function CodeBlock({ text, highlight, className }: CodeBlockProps): ReactNode {
  const at = highlight ? text.indexOf(highlight) : -1;
  return (
    <div className={clsx(styles.block, className)}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        {highlight && at >= 0 ? (
          <>
            <Revealed text={text.slice(0, at)} />
            <mark>
              <Revealed text={highlight} />
            </mark>
            <Revealed text={text.slice(at + highlight.length)} />
          </>
        ) : (
          <Revealed text={text} />
        )}
      </pre>
      <CopyButton text={text} />
    </div>
  );
}

/** A path, shortened against the session's project and home. When space runs out, its folder is cut first. */
export function Path({ path, ...place }: { path: string } & Place): ReactNode {
  const short = shortPath(path, place);
  const at = short.lastIndexOf(baseName(short));
  return (
    <code className={styles.path} title={spellHidden(path)}>
      <span className={styles.folder}>
        <Revealed text={short.slice(0, at)} />
      </span>
      <span className={styles.name}>
        <Revealed text={short.slice(at)} />
      </span>
    </code>
  );
}

/** The present time, renewed twice a minute. */
function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE / 2);
    return () => clearInterval(timer);
  }, []);
  return now;
}

export function Time({ time, format = 'ago' }: { time: number; format?: 'ago' | 'clock' | 'full' }): ReactNode {
  const now = useNow();
  const show = { ago: formatAgo, clock: formatClock, full: formatDateTime }[format];
  return (
    <time className={styles.time} dateTime={new Date(time).toISOString()} title={formatDateTime(time)}>
      {show(time, now)}
    </time>
  );
}

export function Kbd({ children }: { children: string }): ReactNode {
  return <kbd className={styles.kbd}>{children}</kbd>;
}

/** Resolves to whether it worked, having told the user if not. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast('The browser does not let this page copy. It needs HTTPS or localhost.', 'danger');
    return false;
  }
}

export function CopyButton({
  text,
  label = 'Copy',
  icon = Copy,
}: {
  text: string;
  label?: string;
  icon?: typeof Copy;
}): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    setCopied(await copyText(text));
    setTimeout(() => setCopied(false), 1500);
  };
  return <IconButton icon={copied ? Check : icon} label={copied ? 'Copied' : label} onClick={copy} />;
}
