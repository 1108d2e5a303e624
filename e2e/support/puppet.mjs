// An agent that a test plays from outside: it joins its stdio to the test's socket.
import { connect } from 'node:net';

const socket = connect({
  port: Number(process.env.PUPPET_PORT),
  host: '127.0.0.1',
  allowHalfOpen: true,
  noDelay: true,
});
const launch = { argv: process.argv.slice(2), env: process.env, pid: process.pid };
socket.write(`${JSON.stringify({ jsonrpc: '2.0', method: '_puppet/launched', params: launch })}\n`);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on('error', () => process.exit(1));
