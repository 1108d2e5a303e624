/** The fields of an event that make its shape. */
export const SHAPE_KEYS = [
  'type',
  'kind',
  'gate',
  'decision',
  'rule',
  'layer',
  'outcome',
  'answer',
  'advisor',
  'code',
  'level',
] as const;
