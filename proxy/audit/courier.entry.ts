// Outlives a short-lived process: sends what it left behind, fetches the team's policy, and keeps the journals' cap.
import { dataFolder } from '../home';
import { newId } from '../identity';
import { enforceCap, lossEntry } from './cap';
import { openTrail } from './trail';
import { sendJournals } from './uplink';

async function tend(folder: string): Promise<void> {
  await sendJournals(folder);
  const lost = await enforceCap(folder);
  // The trail is written as the process exits.
  if (lost > 0) openTrail({ folder, policy: () => ({ record: 'everything' }) }).note(lossEntry(lost, newId()));
}

void tend(process.argv[2] ?? dataFolder());
