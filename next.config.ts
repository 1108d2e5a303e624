import type { NextConfig } from 'next';

const config: NextConfig = {
  output: 'export',
  agentRules: false,
  experimental: { agentUpgrade: false },
  // `npm test` checks the types of the whole source tree.
  typescript: { ignoreBuildErrors: true },
};

export default config;
