// Database clients and migration tools.
import type { Call, Program, Programs } from '../shell/call';
import { isKnown, literal, UNKNOWN } from '../shell/marks';
import { shorten } from '../text';
import { forms, isDryRun } from './table';

const STRINGS_AND_COMMENTS = /'(?:[^']|'')*'|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const ALWAYS = /\bwhere\s+\(?(?:true|1|(\d)\s*=\s*\1)\)?\s*$/i;
const DESTROYS =
  /^(?:drop\s+(?:database|schema|table|keyspace|tablespace|owned|user)\b|truncate\b|alter\s+table\b.*\bdrop\s+(?!constraint|default|not\b|index|key|foreign|primary|check|identity))/i;
const EVERY_ROW = /^(?:delete\s+(?:from\b|\w+$)|update\s+\S+\s+set\b)/i;

/** The first statement that drops something, or changes every row. Strings and comments are only text. */
export function destructiveSql(sql: string): string | undefined {
  const statements = sql
    .replace(STRINGS_AND_COMMENTS, ' ')
    .split(/;|^\s*(?:go|[\\.]\w.*)$/im)
    .map((statement) =>
      statement
        .replace(/\s+/g, ' ')
        .trim()
        .replace(/^(?:explain analyze|do \$\w*\$ begin|begin|with .*\)(?= delete| update)) /i, ''),
    );
  if (
    /^(?:begin|start transaction)$/i.test(statements[0] ?? '') &&
    statements.findLast(Boolean)?.toLowerCase() === 'rollback'
  )
    return undefined;
  const temporary = statements
    .flatMap((statement) => /^create temp\w* table (\w+)/i.exec(statement)?.[1] ?? [])
    .slice(0, 100);
  return statements.find(
    (statement) =>
      (DESTROYS.test(statement) ||
        (EVERY_ROW.test(statement) && (!/\b(?:where|limit)\b/i.test(statement) || ALWAYS.test(statement)))) &&
      !temporary.some((table) => statement.endsWith(` ${table}`)),
  );
}

function destructiveMongo(code: string): string | undefined {
  return /\.(?:dropDatabase|drop|dropAllUsers)\(|\.(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*[,)]|\bdropDatabase["']?\s*:/
    .exec(code)?.[0]
    .replace(/\W/g, '');
}

function destructiveRedis(code: string): string | undefined {
  return /(?:^|\(['"])(flush(?:all|db))\b/im.exec(code)?.[1];
}

function destructiveCypher(code: string): string | undefined {
  return /\bmatch\s*\(\w*\)\s*(?:detach\s+)?delete\b|\bdrop\s+database\b/i.exec(code)?.[0];
}

/** Clients differ in which flag takes the query, so every argument is tried, with the input and any script files. */
function client(findLoss: (code: string) => string | undefined, fileFlags: string = ''): Program {
  return (call) => {
    const files = call
      .flags({ valued: fileFlags })
      .values(fileFlags)
      .map((file) => call.files.content(file, call.state));
    const queries = call.args.map((arg) => literal(arg).replace(/^(?:--[\w-]+=|-[ceqQ](?=\w+\s))/, ''));
    const loss = [...queries, ...files, call.stdin?.() ?? ''].map((code) => findLoss(code)).find(Boolean);
    if (loss && !isDryRun(call))
      call.hazard('db.destroy', 'destroys data with', `${call.program}: ${shorten(loss, 120)}`);
  };
}

/** A database in a file matters only if the file exists and is no scratch file. */
function embedded(call: Call): void {
  const [file] = call.flags({ valued: '-cmd -c -s -init -separator -nullvalue', singleDash: true }).operands;
  if (!file || /:memory:|mode=memory/.test(file) || call.args.includes('-readonly')) return;
  const { look, files, state } = call;
  const path = call.path(file.replace(/^file:|\?.*/g, ''));
  const isMissing = look.kind(path) === 'missing' && files.originsOf(path).length === 0 && isKnown(path);
  if (state.remote || !(isMissing || look.isTemporary(path) || look.isFresh(path) || look.scope.madeByAgent?.(path)))
    client(destructiveSql, '-init')(call);
}

const RAILS = / db:(?:drop|reset|purge|truncate_all|schema:load|migrate:reset|seed:replant)(?::\w+)? /;

export const databases: Programs[] = [
  {
    'psql pgcli cockroach cqlsh ysqlsh usql snowsql trino presto beeline': client(destructiveSql, '-f --file'),
    'mysql mariadb mycli mysqlsh clickhouse clickhouse-client sqlplus bq influx turso wrangler prisma':
      client(destructiveSql),
    sqlcmd: client(destructiveSql, '-i'),
    'sqlite3 sqlite litecli duckdb': embedded,
    'mongo mongosh': client(destructiveMongo, '-f --file'),
    'redis-cli valkey-cli keydb-cli': (call) => {
      if (!call.args.some((arg) => /^(?:get|set|keys|help|docs)$/i.test(arg))) client(destructiveRedis)(call);
      if (/^(?:del|unlink)$/i.test(call.args.at(-2) ?? '') && call.args.at(-1) === UNKNOWN)
        call.hazard('db.destroy', 'deletes', 'every Redis key that it is given');
    },
    'cypher-shell': client(destructiveCypher, '-f --file'),
    // A test database is made to be thrown away.
    'rails rake': (call) => {
      call.understood = call.args.includes('RAILS_ENV=test') || call.state.variables.get('RAILS_ENV')?.[0] === 'test';
    },
  },
  forms('db.destroy', 'drops or empties a database with', {
    'dropdb pg_dropcluster pg_resetwal': /^ (?!--version)\S/,
    'mysqladmin mariadb-admin': / drop /,
    pg_restore: / (?:--clean|-[a-zA-Z]*c[a-zA-Z]*) /,
    mongorestore: / --drop /,
    'rails rake': RAILS,
    prisma: / migrate reset | --force-reset | --accept-data-loss /,
    'manage.py django-admin': / (?:flush|reset_db|reset_schema|migrate \S+ zero) /,
    'artisan sail': / (?:migrate:(?:fresh|reset|refresh)|db:wipe) /,
    console: / doctrine:(?:(?:database|schema):drop|fixtures:load(?!.* --append)) /,
    'alembic flask': / downgrade base /,
    'flyway liquibase': / (?:clean|drop-?[aA]ll) /,
    'gradle gradlew mvn mvnw': /[ :](?:flyway:?clean|(?:liquibase:?)?dropAll) /i,
    'sequelize sequelize-cli': / db:(?:drop|migrate:undo:all) /,
    'typeorm typeorm-ts-node-commonjs mikro-orm': / (?:schema:(?:drop|fresh)|migration:fresh) /,
    knex: / migrate:rollback .*--all /,
    'drizzle-kit': / push .*--force /,
    mix: / ecto\.(?:drop|reset) /,
    'dotnet dotnet-ef': / database (?:drop|update 0) /,
    'diesel sqlx supabase': / (?:database|db) (?:drop|reset) /,
    'dbmate goose migrate': / (?:drop|reset|down -all|down-to 0) /,
    atlas: / schema clean /,
    etcdctl: / del .*--(?:prefix|from-key) /,
    'kafka-topics kafka-topics.sh': / --delete /,
    rabbitmqctl: / (?:(?:force_)?reset|purge_queue|delete_(?:queue|vhost)) /,
    influx: / delete /,
  }),
];
