// Parts of inputs that several routers share.
import * as z from 'zod/mini';

export const id = z.string().check(z.maxLength(256));
/** In the search language, whose parser has the limits. */
export const query = z._default(z.string(), '');
export const order = z.enum(['asc', 'desc']);
export const position = z.int().check(z.nonnegative());
export const limit = z._default(z.int().check(z.positive(), z.lte(1000)), 100);
