import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { locationsOn, productFolders, thisMachine } from '../../server/setup/locations';

const LOG_NAME = /^(idea|acp-transport)(\.\d+)?\.log(\.\d+)?$/;

/** The logs of the JetBrains IDEs and Android Studio on this machine. */
export function findLogs(): { file: string; size: number }[] {
  const { logs, logsInProduct } = locationsOn(thisMachine());
  return productFolders(logs)
    .flatMap((product) => [join(product, logsInProduct), join(product, logsInProduct, 'acp')])
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (LOG_NAME.test(name) ? join(folder, name) : [])))
    .map((file) => ({ file, size: statSync(file).size }))
    .filter(({ size }) => size > 0);
}
