// Finds what destroys data in the languages that databases are spoken to in. Strings and comments are only text.

const SQL_TEXT = /'(?:[^']|'')*'|"[^"]*"|--[^\n]*|^[ \t]{0,40}#[^\n]*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))/gm;
/** A routine's body runs when it is called, not when it is made. */
const ROUTINE = /\bcreate (?:or replace )?(?:function|procedure)\b[^$;]{0,2000}(\$\w{0,40}\$)[\s\S]*?(?:\1|$)/gi;
/** What may stand before a statement without a semicolon. */
const LEAD_IN = /^(?:explain analyze |(?:with|if) .{0,2000}? (?=delete |update |drop |truncate ))/i;
const SEPARATOR =
  /([()])|;|\b(?:begin|loop|then|else)(?=\s+(?:drop|truncate|delete|update|execute)\s)|^[ \t]{0,40}(?:go|[\\.]\w.*)$/gim;
const ALWAYS = /\bwhere\s+(?:true|1|(\d)\s*=\s*\1)\s*$/i;
const DESTROYS =
  /^(?:drop\s+(?:database|schema|table|keyspace|tablespace|owned|user)\b|truncate\s+\S|create or replace (?:table|database|schema)\b|alter\s+table\b.*\bdrop\s+(?!constraint|default|not\b|index|key|foreign|primary|check|identity))/i;
const EVERY_ROW = /^(?:delete\s+(?:(?:\w+ )?from\b(?!.* join )|\w+$)|update\s+\S+\s+set\b)/i;
const MAX_TEMPORARY = 100;

function withoutText(sql: string): string {
  return sql.replace(SQL_TEXT, (text, at: number) => {
    const isRun = /\bexec(?:ute)?(?: immediate| format)?[ (]+$/i.test(sql.slice(Math.max(0, at - 20), at));
    return isRun ? `;${text.slice(1, -1)}` : /^"\w+"$/.test(text) ? text : ' ';
  });
}

/** What stands in brackets is a statement of its own, so that a subquery's WHERE limits nothing outside it. */
function statementsOf(sql: string): string[] {
  const code = `${withoutText(sql).replace(ROUTINE, ';')};`;
  const done: string[] = [];
  const open = [''];
  let from = 0;
  for (const { 0: all, 1: bracket, index } of code.matchAll(SEPARATOR)) {
    const text = (open.pop() ?? '') + code.slice(from, index);
    from = index + all.length;
    if (bracket === '(') open.push(text, '');
    else {
      done.push(text);
      // A short condition stays, as in `WHERE (1=1)`.
      open.push(bracket ? `${open.pop() ?? ''} ${text.length < 8 ? text : '…'} ` : '');
    }
  }
  return [...done, ...open].map((text) => text.replace(/\s+/g, ' ').trim().replace(LEAD_IN, '')).filter(Boolean);
}

/** The first statement that drops something, or changes every row. */
export function destructiveSql(sql: string): string | undefined {
  if (!/drop|truncate|delete|update|replace/i.test(sql)) return undefined;
  const statements = statementsOf(sql);
  if (/^(?:begin|start transaction)$/i.test(statements[0] ?? '') && /^rollback$/i.test(statements.at(-1) ?? '')) {
    if (!statements.some((statement) => /^commit\b/i.test(statement))) return undefined;
  }
  const temporary = statements
    .flatMap((statement) => /^create temp\w* table (\w+)/i.exec(statement)?.[1] ?? [])
    .slice(0, MAX_TEMPORARY);
  return statements.find(
    (statement) =>
      (DESTROYS.test(statement) ||
        (EVERY_ROW.test(statement) && (!/\b(?:where|limit)\b/i.test(statement) || ALWAYS.test(statement)))) &&
      !temporary.some((table) => statement.endsWith(` ${table}`)),
  );
}

/** The statements that a query puts together, as `SELECT 'DROP TABLE ' || name` does for a second client. */
export function generatedSql(sql: string): string | undefined {
  return /\bselect (?:\w{1,10}\()?'((?:drop|truncate|delete) [^']{0,40})'/i.exec(sql)?.[1]?.concat('…');
}

const EMPTYING_CALL =
  /\.(?:drop_?[dD]atabase|drop_collection|drop_all|dropAllUsers|flush(?:all|db|All|Db))\(|(?:\.drop|::truncate|\.objects(?:\.all\(\))?\.delete)\(\)|\.(?:deleteMany|delete_many)\(\s{0,9}(?:\{\s{0,9}\})?\s{0,9}[,)]|\.remove\(\{\s{0,9}\}[,)]|\b[A-Z]\w{0,60}(?:\.all)?\.(?:delete|destroy)_all\b|\bdropDatabase\s{0,9}:/;

/** A call of a driver or an ORM that drops or empties a whole collection, table or database. */
export function destructiveCall(code: string): string | undefined {
  const bare = code.replace(/"[^"\n]*"|'[^'\n]*'/g, (text) => (/^.\w+.$/.test(text) ? text.slice(1, -1) : '""'));
  return EMPTYING_CALL.exec(bare)?.[0].replace(/^\W+|\W+$/g, '');
}

export function destructiveRedis(code: string): string | undefined {
  return /(?:^|\(['"])(flush(?:all|db))\b/im.exec(code)?.[1];
}

export function destructiveCypher(code: string): string | undefined {
  return /\bmatch\s*\(\w*\)\s*(?:detach\s+)?delete\b|\bdrop\s+database\b/i.exec(code)?.[0];
}
