// JSON-RPC messages as they come off the wire: any field may hold anything.

export type Side = 'client' | 'agent';
export type Fields = Record<string, unknown>;

export interface Message extends Fields {
  id?: unknown;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: unknown;
}

export type Reply = { result: unknown } | { error: { code: number; message: string; data?: unknown } };

const ERROR_CODES = { invalidRequest: -32600, refused: -32603, cancelled: -32800 } as const;

export function failure(kind: keyof typeof ERROR_CODES, message: string, data?: unknown): Reply {
  return { error: { code: ERROR_CODES[kind], message, data } };
}

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** JetBrains IDEs take a `result` or an `error` for a response even beside a method. */
export function isResponse({ id, method, result, error }: Message): boolean {
  return id !== undefined && (method === undefined || result !== undefined || error !== undefined);
}

export function isRequest(message: Message): boolean {
  return message.id !== undefined && !isResponse(message);
}

const NO_FIELDS: Readonly<Fields> = Object.freeze({});

export const fieldsOf = (value: unknown): Readonly<Fields> => (isObject(value) ? value : NO_FIELDS);
export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const textsOf = (value: unknown): string[] => listOf(value).filter((item) => typeof item === 'string');
