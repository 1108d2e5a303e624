import { messageOf } from '../../../proxy/errors';

export interface Finding {
  /** What was examined: `policy`, `server`, or an IDE and one of its entries. */
  subject: string;
  /** Only a fault fails the run. `off` is an optional layer that is not in use. */
  status: 'ok' | 'off' | 'warning' | 'fault';
  text: string;
  fix?: string;
}

export type Result = Omit<Finding, 'subject'>;

export const ok = (text: string): Result => ({ status: 'ok', text });
export const off = (text: string, fix?: string): Result => ({ status: 'off', text, fix });
export const warning = (text: string, fix: string): Result => ({ status: 'warning', text, fix });
export const fault = (text: string, fix: string): Result => ({ status: 'fault', text, fix });

/** A check that throws has found a fault. `fix` is for that case. */
export async function examine(
  subject: string,
  fix: string,
  check: () => Result | Result[] | Promise<Result | Result[]>,
): Promise<Finding[]> {
  try {
    return [await check()].flat().map((result) => ({ subject, ...result }));
  } catch (error) {
    return [{ subject, ...fault(messageOf(error), fix) }];
  }
}
