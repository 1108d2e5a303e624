/** Where the advisor's key may come from. The agent's environment holds neither. */
export const KEY_VARIABLES = ['ACP_GUARD_ADVISOR_KEY', 'TYPESAFE_API_KEY'] as const;
