// How the CLI finds the server on this machine. It loads nothing of the server itself.
import { runningServer } from '../proxy/audit/destination';

export const HANDOVER_PATH = '/sign-in';

/** The token is in the fragment, which browsers send to nobody. */
export const signInLink = (address: string, token: string): string => `${address}/#token=${token}`;

export async function isAcpGuard(address: string): Promise<boolean> {
  try {
    const response = await fetch(`${address}/healthz`, { signal: AbortSignal.timeout(3000), redirect: 'error' });
    return (await response.json()).name === 'acp-guard';
  } catch {
    return false;
  }
}

/** The address of the server that answers for a data folder. A dead one's process id may be in use again. */
export async function serverOf(folder: string): Promise<string | undefined> {
  const url = runningServer(folder)?.url;
  return url && (await isAcpGuard(url)) ? url : undefined;
}
