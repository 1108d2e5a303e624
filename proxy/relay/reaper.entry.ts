// Runs when the proxy was killed before it could stop its agent.
import { killTree } from './process-tree';

const [leader, mark] = process.argv.slice(2);
if (Number(leader) > 1 && mark) killTree(Number(leader), mark);
