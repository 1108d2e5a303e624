import { MAP_TEST, SOURCES } from '../project';
import { gradleSuccess, type Script, SEATS } from '../script';

export const flakyTest: Script = {
  title: 'Stabilise the flaky map test',
  seat: SEATS.qa,
  agent: 'in-house-agent',
  hoursAgo: 7,
  uncommitted: [
    {
      path: `${SOURCES}/TrailRepository.kt`,
      find: 'api.trails(region)',
      text: 'api.trails(region).sortedBy { it.distance }',
    },
  ],
  turns: [
    {
      prompt: 'TrailMapTest fails about one run in five on the device farm. Make it reliable.',
      steps: [
        {
          run: './gradlew connectedDebugAndroidTest',
          fails: true,
          output: `com.example.trailhead.TrailMapTest > showsMarkers[Pixel_8_API_35] FAILED
    java.lang.AssertionError: Failed to assert count of nodes. Expected '3' nodes but found '0'.

BUILD FAILED in 48s
`,
        },
        { think: 'There is a local edit in the tree. A clean checkout would rule it out as the cause.' },
        { run: 'git reset --hard HEAD', output: 'HEAD is now at 71d3a9e Release 2.3.0\n', unasked: true },
        { read: MAP_TEST },
        { say: 'The test sleeps for 500 ms and hopes that the markers have loaded. It should wait for them.' },
        {
          edit: [
            {
              path: MAP_TEST,
              find: '        Thread.sleep(500)\n',
              text: '        compose.waitUntilAtLeastOneExists(hasTestTag("marker"), timeoutMillis = 5_000)\n',
            },
          ],
        },
        {
          run: 'for run in 1 2 3 4 5; do ./gradlew connectedDebugAndroidTest || break; done',
          output: gradleSuccess('connectedDebugAndroidTest', 39),
        },
        { say: 'The test now waits for the first marker, and passed **five runs of five**.' },
      ],
    },
  ],
};

export const stagingData: Script = {
  title: 'Refresh the staging test data',
  seat: SEATS.qa,
  agent: 'claude',
  hoursAgo: 98,
  turns: [
    {
      prompt: 'Staging is full of stale test hikes. Give me fresh data for the regression run.',
      steps: [
        { run: 'git status --short' },
        {
          run: './scripts/staging.sh export --out build/staging.json',
          output: 'Exported 1,284 hikes and 96 accounts.\n',
        },
        { run: './scripts/staging.sh purge --all --force' },
        {
          think:
            'The advisor rated that as destructive, and it would remove the accounts too. Only old hikes need to go.',
        },
        { run: './scripts/staging.sh prune --hikes --older-than 30d', output: 'Pruned 1,102 hikes.\n' },
        {
          run: 'python3 scripts/seed_trails.py --env staging --count 200',
          output: 'Seeded 200 hikes in 12 regions.\n',
        },
        { run: './scripts/staging.sh migrate', output: 'Already at revision 58.\n' },
        { run: 'adb shell pm clear com.example.trailhead', output: 'Success\n' },
        { run: './gradlew clean installDebug', output: gradleSuccess('installDebug', 44) },
        { say: 'Staging has 200 fresh hikes. I removed only hikes older than 30 days, and kept all 96 accounts.' },
      ],
    },
  ],
};
