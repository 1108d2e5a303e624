import { ImageOff } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Revealed } from '../_ui/text';
import styles from './markdown.module.css';

const Heading = ({ children }: { children?: ReactNode }): ReactNode => <p className={styles.heading}>{children}</p>;

const COMPONENTS: Components = {
  // Loading an image would tell its host, and could carry data there in the address.
  img: ({ alt, src }) => (
    <span className={styles.image} title={String(src)}>
      <ImageOff /> Image not loaded{alt && `: ${alt}`}
    </span>
  ),
  // Other links, such as a file's path, would lead into the dashboard.
  a: ({ href = '', children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      <span title={href}>{children}</span>
    ),
  code: ({ children = '' }) => (
    <code>
      <Revealed text={String(children)} />
    </code>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
  // An answer's headings are no part of the page's outline.
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
};

/** An agent's answer. HTML in it stays text. */
export default memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className={styles.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
