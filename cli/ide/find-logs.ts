import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { locationsOn, productFolders, thisMachine } from '../../server/setup/locations';

const LOG_NAME = /^(idea|acp-transport)(\.\d+)?\.log(\.\d+)?$/;

/** The logs of the JetBrains IDEs and Android Studio on this machine, oldest first. */
export function findLogs(): { file: string; size: number }[] {
  const { logs, logsInProduct } = locationsOn(thisMachine());
  return productFolders(logs)
    .flatMap((product) => [join(product, logsInProduct), join(product, logsInProduct, 'acp')])
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (LOG_NAME.test(name) ? join(folder, name) : [])))
    .map((file) => ({ file, stats: statSync(file) }))
    .filter(({ stats }) => stats.size > 0)
    .sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)
    .map(({ file, stats }) => ({ file, size: stats.size }));
}
