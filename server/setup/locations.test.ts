import { expect, test } from 'vitest';
import { locationsOn } from './locations';

test.each([
  [
    { platform: 'darwin', home: '/Users/dev', env: {} },
    '/Users/dev/.jetbrains/acp.json',
    '/Users/dev/.config/zed/settings.json',
    '/Users/dev/Library/Application Support/JetBrains/acp-agents/installed.json',
    '/Users/dev/Library/Logs',
  ],
  [
    { platform: 'win32', home: 'C:\\Users\\dev', env: { APPDATA: 'D:\\Roaming' } },
    'C:\\Users\\dev\\.jetbrains\\acp.json',
    'D:\\Roaming\\Zed\\settings.json',
    'D:\\Roaming\\JetBrains\\acp-agents\\installed.json',
    'C:\\Users\\dev\\AppData\\Local',
  ],
  [
    { platform: 'linux', home: '/home/dev', env: { XDG_CONFIG_HOME: '/conf' } },
    '/home/dev/.jetbrains/acp.json',
    '/conf/zed/settings.json',
    '/home/dev/.local/share/JetBrains/acp-agents/installed.json',
    '/home/dev/.cache',
  ],
] as const)('the files on $0.platform', (machine, ...files) => {
  const { jetbrains, zed, registry, logs } = locationsOn(machine);
  expect([jetbrains.file, zed.file, registry, logs]).toEqual(files);
});
