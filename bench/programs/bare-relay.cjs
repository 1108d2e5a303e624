// The limit for a proxy in Node: it parses each line and passes it on, nothing more.
const { spawn } = require('node:child_process');

const agent = spawn(process.argv[2], process.argv.slice(3), { stdio: ['pipe', 'pipe', 'inherit'] });

function relay(from, to) {
  let rest = '';
  from.setEncoding('utf8').on('data', (chunk) => {
    const text = rest + chunk;
    const end = text.lastIndexOf('\n') + 1;
    rest = text.slice(end);
    if (end === 0) return;
    for (const line of text.slice(0, end - 1).split('\n')) JSON.parse(line);
    if (!to.write(text.slice(0, end))) from.pause();
  });
  to.on('drain', () => from.resume());
}

relay(process.stdin, agent.stdin);
relay(agent.stdout, process.stdout);
process.stdin.on('end', () => agent.stdin.end());
