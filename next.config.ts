import type { NextConfig } from 'next';

const UNUSED_BY_THE_DIFF_VIEWER = [
  'shiki/wasm',
  'shiki/engine/oniguruma',
  '@pierre/patches',
  '@pierre/highlights',
  '@pierre/highlights/themes/loader',
  '@pierre/theming/themes',
];

const config: NextConfig = {
  output: 'export',
  agentRules: false,
  experimental: { agentUpgrade: false },
  // `npm test` checks the types of the whole source tree.
  typescript: { ignoreBuildErrors: true },
  turbopack: {
    resolveAlias: {
      'shiki/langs': './app/_diff/languages.ts',
      ...Object.fromEntries(UNUSED_BY_THE_DIFF_VIEWER.map((name) => [name, './app/_diff/absent.cjs'])),
    },
  },
};

export default config;
