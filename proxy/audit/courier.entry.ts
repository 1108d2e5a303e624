// Outlives a proxy on an enrolled machine, to send what it left behind and to fetch the team's policy.
import { dataFolder } from '../home';
import { sendJournals } from './uplink';

void sendJournals(process.argv[2] ?? dataFolder());
