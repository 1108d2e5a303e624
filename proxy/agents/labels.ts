/** What people call the known agents, by kind. Apart from the rest, so that the dashboard can import it. */
export const AGENT_LABELS = { claude: 'Claude Agent', codex: 'Codex', gemini: 'Gemini CLI', opencode: 'OpenCode' };

export function labelOfAgent(name: string): string {
  return Object.entries(AGENT_LABELS).find(([kind]) => kind === name)?.[1] ?? name;
}
