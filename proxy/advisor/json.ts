import type * as z from 'zod/mini';

/** The value in a JSON text, or undefined unless there is one of that shape. */
export function parseJson<Schema extends z.ZodMiniType>(
  schema: Schema,
  text: string = '',
): z.infer<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
