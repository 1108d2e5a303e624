import type { Script } from '../script';
import { diskSpace, korean, offlineCache, outOfMemory } from './android-dev';
import { flakyTest, stagingData } from './qa-eng';
import { formatting, signing } from './release-eng';
import { runbook } from './runbook';

/** By session id, oldest first. */
export const SCRIPTS: Record<string, Script> = {
  'sample-runbook': runbook,
  'sample-disk-space': diskSpace,
  'sample-staging-data': stagingData,
  'sample-korean': korean,
  'sample-ktlint': formatting,
  'sample-offline-cache': offlineCache,
  'sample-flaky-test': flakyTest,
  'sample-signing': signing,
  'sample-out-of-memory': outOfMemory,
};
