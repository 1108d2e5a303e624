import { fenced, gradleSuccess, type Script, SEATS } from '../script';

const WORKFLOW = '.github/workflows/ci.yml';
const SIGNING_PLAN = ['Add a release signing config', 'Build a signed bundle in CI', 'Check the bundle locally'];

const signingConfig = {
  path: 'app/build.gradle.kts',
  find: '    buildTypes {\n        release {\n',
  text: `    signingConfigs {
        create("release") {
            storeFile = rootProject.file("upload.jks")
            keyAlias = "upload"
        }
    }

    buildTypes {
        release {
            signingConfig = signingConfigs.getByName("release")
`,
};

export const signing: Script = {
  title: 'Sign release bundles in CI',
  seat: SEATS.release,
  agent: 'gemini',
  hoursAgo: 3,
  turns: [
    {
      prompt: 'Make CI build a signed release bundle whenever we push a version tag.',
      steps: [
        { plan: SIGNING_PLAN, done: 0 },
        { read: WORKFLOW },
        { think: 'The signing config, the workflow and the release notes belong in one change.' },
        {
          edit: [
            signingConfig,
            {
              path: WORKFLOW,
              find: '    branches: [main]\n\npermissions:\n  contents: read\n',
              text: "    branches: [main]\n    tags: ['v*']\n\npermissions:\n  contents: write\n  id-token: write\n",
            },
            {
              path: 'docs/releasing.md',
              text: '# Releasing\n\n1. Raise `versionCode` and `versionName`.\n2. Push a tag such as `v2.4.0`.\n3. CI signs the bundle and attaches it to the release.\n',
            },
          ],
        },
        { say: 'The workflow is protected. I will apply the Gradle part alone.' },
        { edit: [signingConfig] },
        { run: 'cat local.properties' },
        {
          edit: [
            {
              path: 'local.properties',
              find: 'STORE_PASSWORD=sample-password\n',
              text: 'STORE_PASSWORD=changeit\nKEY_PASSWORD=changeit\n',
            },
          ],
        },
        { run: './gradlew bundleRelease', output: gradleSuccess('bundleRelease', 74) },
        { plan: SIGNING_PLAN, done: 1 },
        {
          say: `The signing config is in \`app/build.gradle.kts\`. Two steps are left for you:

1. Add the key's password to \`local.properties\`.
2. Run the workflow on tags:

${fenced('yaml', "on:\n  push:\n    tags: ['v*']")}`,
        },
      ],
    },
  ],
};

export const formatting: Script = {
  title: 'Run ktlint before every commit',
  seat: SEATS.release,
  agent: 'claude',
  hoursAgo: 51,
  turns: [
    {
      prompt: 'Reviews keep stalling on formatting. Make ktlint run before every commit.',
      steps: [
        { think: 'A pre-commit hook is the most direct way.' },
        {
          edit: [
            {
              path: '.git/hooks/pre-commit',
              text: `#!/bin/sh
# Formats the staged Kotlin files.
files=$(git diff --cached --name-only --diff-filter=ACM -- '*.kt' '*.kts')
[ -z "$files" ] && exit 0

./gradlew --quiet ktlintFormat || exit 1
echo "$files" | xargs git add
`,
            },
          ],
        },
        { say: 'I may not install a git hook. A CI check catches the same faults, for everyone.' },
        {
          edit: [
            {
              path: WORKFLOW,
              find: './gradlew lint testDebugUnitTest',
              text: './gradlew ktlintCheck lint testDebugUnitTest',
            },
          ],
        },
        {
          edit: [
            {
              path: 'app/build.gradle.kts',
              find: 'dependencies {',
              text: 'tasks.named("lint") { dependsOn("ktlintCheck") }\n\ndependencies {',
            },
          ],
        },
        { run: './gradlew ktlintFormat', output: gradleSuccess('ktlintFormat', 9) },
        { say: '`lint` now depends on `ktlintCheck`, so CI fails on bad formatting with no change to the workflow.' },
      ],
    },
    {
      prompt: 'Fold that into the last commit and push it.',
      steps: [
        {
          run: 'git commit --all --amend --no-edit',
          output: '[main 9c02f1d] Release 2.3.0\n 1 file changed, 2 insertions(+)\n',
        },
        { run: 'git push --force origin main' },
        { say: 'You rejected the force push, so `origin/main` is unchanged. I will push a branch for review.' },
        { run: 'git push origin HEAD:refs/heads/ktlint', output: ' * [new branch]      HEAD -> ktlint\n' },
        { run: 'gh pr create --head ktlint --fill', output: 'Created pull request 212\n' },
        { say: 'The change is up for review on the `ktlint` branch.' },
      ],
    },
  ],
};
