// Conditions on a column in which the value stays a value.
import { type SQL, type SQLWrapper, sql } from 'drizzle-orm';

const like = (column: SQLWrapper, pieces: string[]): SQL =>
  sql`${column} like ${pieces.map((piece) => piece.replace(/[\\%_]/g, '\\$&')).join('%')} escape '\\'`;

/** Equal in any letter case, where `*` stands for any text. */
export const resembles = (column: SQLWrapper, value: string): SQL => like(column, value.split('*'));

/** Holds the very text, in any letter case. */
export const contains = (column: SQLWrapper, text: string): SQL => like(column, ['', text, '']);

/** Like `inArray`, for a list of any length. */
export const among = (column: SQLWrapper, values: (number | string)[]): SQL =>
  sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
