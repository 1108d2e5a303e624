// Trailhead, the small Android app that the sample sessions work on.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent } from '../../proxy/home';
import type { FileEdit } from './script';

export const SOURCES = 'app/src/main/java/com/example/trailhead';
export const MAP_TEST = 'app/src/androidTest/java/com/example/trailhead/TrailMapTest.kt';

const FILES: Record<string, string> = {
  '.gitignore': '.gradle/\nbuild/\nlocal.properties\n',
  'settings.gradle.kts': 'rootProject.name = "trailhead"\ninclude(":app")\n',
  'gradle.properties': `# Project-wide Gradle settings.
org.gradle.jvmargs=-Xmx2048m -Dfile.encoding=UTF-8
org.gradle.caching=true
org.gradle.configuration-cache=true

# AndroidX
android.useAndroidX=true
android.nonTransitiveRClass=true
android.enableR8.fullMode=true

# Kotlin
kotlin.code.style=official
kotlin.incremental=true
`,
  'local.properties': 'sdk.dir=/opt/android-sdk\nMAPS_API_KEY=sample-maps-key\nSTORE_PASSWORD=sample-password\n',
  'app/build.gradle.kts': `plugins {
    id("com.android.application")
    id("org.jetbrains.kotlin.android")
    id("com.google.devtools.ksp")
}

android {
    namespace = "com.example.trailhead"
    compileSdk = 36

    defaultConfig {
        minSdk = 26
        versionCode = 41
        versionName = "2.3.0"
    }

    buildTypes {
        release {
            isMinifyEnabled = true
            proguardFiles("proguard-rules.pro")
        }
    }
}

dependencies {
    implementation(libs.androidx.compose.material3)
    implementation(libs.retrofit)
    testImplementation(libs.junit)
}
`,
  'app/proguard-rules.pro': '-keep class com.example.trailhead.** { *; }\n-dontwarn okhttp3.**\n',
  'app/src/main/res/values/strings.xml': `<resources>
    <string name="app_name">Trailhead</string>
    <string name="nearby_trails">Nearby trails</string>
    <string name="start_hike">Start hike</string>
    <string name="offline_notice">You are offline. Showing saved trails.</string>
</resources>
`,
  [`${SOURCES}/TrailRepository.kt`]: `package com.example.trailhead

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow

class TrailRepository(private val api: TrailApi) {
    fun nearby(region: String): Flow<List<Trail>> = flow {
        emit(api.trails(region))
    }
}
`,
  [MAP_TEST]: `package com.example.trailhead

class TrailMapTest {
    @get:Rule val compose = createAndroidComposeRule<MainActivity>()

    @Test
    fun showsMarkers() {
        compose.onNodeWithText("Nearby trails").performClick()
        Thread.sleep(500)
        compose.onAllNodesWithTag("marker").assertCountEquals(3)
    }
}
`,
  '.github/workflows/ci.yml': `name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - run: ./gradlew lint testDebugUnitTest
      - run: ./gradlew assembleDebug
`,
};

/** The content of a project's file before and after an edit. */
export function contentsOf(project: string, { path, find, text }: FileEdit): { before?: string; after: string } {
  const before = readIfPresent(join(project, path));
  if (find === undefined) return { before, after: text };
  if (!before?.includes(find)) throw new Error(`A sample script edits a passage that ${path} does not hold.`);
  return { before, after: before.replace(find, () => text) };
}

export function applyEdits(project: string, edits: FileEdit[]): void {
  for (const edit of edits) {
    const file = join(project, edit.path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, contentsOf(project, edit).after);
  }
}

/** Writes the project and commits it, since the judge asks git what a command would lose. */
export function createProject(project: string, env: NodeJS.ProcessEnv): void {
  applyEdits(
    project,
    Object.entries(FILES).map(([path, text]) => ({ path, text })),
  );
  const identity = ['-c', 'user.name=android-dev', '-c', 'user.email=android-dev@example.com'];
  for (const args of [
    ['init', '--quiet', '--template=', '--initial-branch=main'],
    ['add', '--all'],
    [...identity, 'commit', '--quiet', '--message=Release 2.3.0'],
  ]) {
    execFileSync('git', args, { cwd: project, env });
  }
}
