import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { Toast } from 'radix-ui';
import { type ReactNode, useEffect, useState } from 'react';
import styles from './toast.module.css';

interface Message {
  text: string;
  tone: 'success' | 'danger';
}

let show: ((message: Message) => void) | undefined;

/** Says briefly how something ended. A mutation that fails says so by itself. */
export function toast(text: string, tone: Message['tone'] = 'success'): void {
  show?.({ text, tone });
}

export function Toasts(): ReactNode {
  const [messages, setMessages] = useState<Message[]>([]);
  const others = (all: Message[], text: string): Message[] => all.filter((message) => message.text !== text);
  useEffect(() => {
    show = (message) => setMessages((all) => [...all.filter(({ text }) => text !== message.text), message]);
  }, []);
  return (
    <Toast.Provider>
      {messages.map(({ text, tone }) => (
        <Toast.Root
          key={text}
          className={styles.toast}
          data-tone={tone}
          duration={tone === 'danger' ? 12_000 : 4000}
          onOpenChange={() => setMessages((all) => others(all, text))}
        >
          {tone === 'danger' ? <CircleAlert /> : <CircleCheck />}
          <Toast.Description className="spacer">{text}</Toast.Description>
          <Toast.Close className={styles.close} aria-label="Dismiss">
            <X />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className={styles.viewport} />
    </Toast.Provider>
  );
}
