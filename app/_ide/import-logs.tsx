import { FileUp } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { describeImport, type ImportSummary } from '../../server/import/summary';
import { queryClient } from '../_ui/api';
import { Button, ButtonLink } from '../_ui/button';
import { formatBytes } from '../_ui/format';
import { sessionHref } from '../_ui/links';
import { Dialog } from '../_ui/overlay';
import { Banner } from '../_ui/states';
import { readStored } from '../_ui/stored';
import { Revealed } from '../_ui/text';
import styles from './ide.module.css';

interface Upload {
  id: number;
  file: File;
  sent: number;
  summary?: ImportSummary;
  error?: string;
}

const CHOSEN = 'acp-guard:import';

/** `fetch` cannot tell how far an upload is. The server reads no faster than it stores, so this is its progress too. */
function send(file: File, onProgress: (sent: number) => void): Promise<Pick<Upload, 'summary' | 'error'>> {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open('POST', `/import?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader('authorization', `Bearer ${readStored('token')}`);
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onload = () =>
      resolve(request.status === 200 ? { summary: JSON.parse(request.responseText) } : { error: request.responseText });
    request.onerror = () =>
      resolve({ error: 'The file could not be sent. Is it a folder, or has the server stopped?' });
    request.send(file);
  });
}

function Result({ upload: { file, sent, summary, error } }: { upload: Upload }): ReactNode {
  const [headline, ...details] = summary ? describeImport(summary) : [];
  return (
    <li className={styles.upload}>
      <div className={styles.row}>
        <strong className="truncate">
          <Revealed text={file.name} />
        </strong>
        <span className="muted">{formatBytes(file.size)}</span>
      </div>
      {error !== undefined && <Banner tone="danger">{error}</Banner>}
      {error === undefined && !summary && <progress aria-label="Importing" max={file.size} value={sent} />}
      <div role="status">
        {headline}
        {details.map((line) => (
          <p key={line} className="muted">
            {line}
          </p>
        ))}
      </div>
    </li>
  );
}

let uploadsSoFar = 0;
let queue = Promise.resolve();

/** Imports files that are dropped anywhere on the page, or chosen with `ImportButton`. The shell mounts it once. */
export function ImportDrop(): ReactNode {
  const [dragging, setDragging] = useState(false);
  const [uploads, setUploads] = useState<Upload[]>([]);

  useEffect(() => {
    const begin = (files: File[]): void => {
      for (const file of files) {
        const id = ++uploadsSoFar;
        const update = (change: Partial<Upload>): void =>
          setUploads((all) => all.map((upload) => (upload.id === id ? { ...upload, ...change } : upload)));
        setUploads((all) => [...all, { id, file, sent: 0 }]);
        queue = queue.then(async () => {
          update(await send(file, (sent) => update({ sent })));
          void queryClient.invalidateQueries();
        });
      }
    };
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setDragging(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
      if (event.type === 'drop') begin([...event.dataTransfer.files]);
    };
    const mounted = new AbortController();
    const { signal } = mounted;
    for (const type of ['dragover', 'dragleave', 'drop'] as const) window.addEventListener(type, onDrag, { signal });
    window.addEventListener(CHOSEN, (event) => begin((event as CustomEvent<File[]>).detail), { signal });
    return () => mounted.abort();
  }, []);

  const close = (): void => setUploads([]);
  const session = uploads.findLast(({ summary }) => summary?.session)?.summary?.session;
  return (
    <>
      {dragging && (
        <div className={styles.target}>
          <FileUp />
          <strong>Drop to import</strong>
          <span className="muted">acp-transport.log, idea.log, a “Get ACP Logs” archive, a journal or an export</span>
        </div>
      )}
      <Dialog
        title="Import"
        open={uploads.length > 0}
        onOpenChange={close}
        width={560}
        footer={
          <>
            <Button onClick={close}>Done</Button>
            {session && (
              <ButtonLink variant="primary" href={sessionHref(session)} onClick={close}>
                Show sessions
              </ButtonLink>
            )}
          </>
        }
      >
        <ul className={styles.stack}>
          {uploads.map((upload) => (
            <Result key={upload.id} upload={upload} />
          ))}
        </ul>
      </Dialog>
    </>
  );
}

export function ImportButton(): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={FileUp} onClick={() => input.current?.click()}>
        Import IDE logs
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          window.dispatchEvent(new CustomEvent(CHOSEN, { detail: [...(target.files ?? [])] }));
          // So that the same log can be chosen again once it has grown.
          target.value = '';
        }}
      />
    </>
  );
}
