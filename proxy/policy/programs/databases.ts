// Database clients and migration tools.
import type { Call, Program, Programs } from '../shell/call';
import { isKnown, literal, UNKNOWN } from '../shell/marks';
import { shorten } from '../text';
import { destructiveCall, destructiveCypher, destructiveRedis, destructiveSql, generatedSql } from './queries';
import { forms, isDryRun } from './table';

/** Clients differ in which flag takes the query, so every argument is tried, with the input and any script files. */
function client(findLoss: (code: string) => string | undefined, fileFlags: string = ''): Program {
  return (call) => {
    const queries = call.args.map((arg) => literal(arg).replace(/^(?:--[\w-]+=|-[ceqQ](?=\w+\s))/, ''));
    const included = queries.flatMap((query) => /^(?:source|\\i|\\\.|\.read) ([^\s;]+)/i.exec(query)?.[1] ?? []);
    const files = [...call.flags({ valued: fileFlags }).values(fileFlags), ...included].map((file) =>
      call.files.content(file, call.state),
    );
    const loss = [...queries, ...files, call.stdin?.() ?? ''].map((code) => findLoss(code)).find(Boolean);
    const generated = generatedSql(queries.join(' '));
    if (generated) call.prints(generated);
    if (loss && !isDryRun(call))
      call.hazard('db.destroy', 'destroys data with', `${call.program}: ${shorten(loss, 120)}`);
  };
}

/** A database in a file matters only if the file exists and is no scratch file. */
export function holdsData(call: Call, file: string): boolean {
  if (/:memory:|mode=memory/.test(file)) return false;
  const { look, files, state } = call;
  const path = call.path(file.replace(/^file:|\?.*/g, ''));
  const isMissing = look.kind(path) === 'missing' && files.originsOf(path).length === 0 && isKnown(path);
  return (
    Boolean(state.remote) ||
    !(isMissing || look.isTemporary(path) || look.isFresh(path) || look.scope.madeByAgent?.(path))
  );
}

function embedded(call: Call): void {
  const [file] = call.flags({ valued: '-cmd -c -s -init -separator -nullvalue', singleDash: true }).operands;
  if (!file || call.args.includes('-readonly') || !holdsData(call, file)) return;
  if (call.args.some((arg) => arg.startsWith('.restore '))) call.writes([file]);
  client(destructiveSql, '-init')(call);
}

const RAILS = / db:(?:drop|reset|purge|truncate_all|schema:load|migrate:reset|seed:replant)(?::\w+)? /;

export const databases: Programs[] = [
  {
    'psql pgcli cockroach cqlsh ysqlsh usql snowsql trino presto beeline': client(destructiveSql, '-f --file'),
    'mysql mariadb mycli mysqlsh clickhouse clickhouse-client sqlplus bq influx turso wrangler prisma heroku invoke-sqlcmd':
      client(destructiveSql),
    'snow spark-sql hive impala-shell vsql isql osql tsql db2 sqlcl mssql-cli dolt crate': client(destructiveSql),
    'nc ncat netcat telnet': (call) => call.args.includes('6379') && client(destructiveRedis)(call),
    sqlcmd: client(destructiveSql, '-i'),
    'sqlite3 sqlite litecli duckdb': embedded,
    'mongo mongosh': client(destructiveCall, '-f --file'),
    'redis-cli valkey-cli keydb-cli': (call) => {
      if (!call.args.some((arg) => /^(?:get|set|keys|help|docs)$/i.test(arg))) client(destructiveRedis)(call);
      if (/^(?:del|unlink)$/i.test(call.args.at(-2) ?? '') && call.args.at(-1) === UNKNOWN)
        call.hazard('db.destroy', 'deletes', 'every Redis key that it is given');
    },
    'wp drush': (call) => /^(?:db query|sql[:-]query|sqlq) /.test(call.args.join(' ')) && client(destructiveSql)(call),
    'manage.py django-admin artisan sail': client(destructiveCall),
    // ClickHouse and Elasticsearch take their queries over HTTP.
    curl: (call) => {
      const line = call.args.join(' ');
      if (/:(?:8123|8443)\b/.test(line)) client(destructiveSql)(call);
      if (line.includes('_delete_by_query') && line.includes('match_all'))
        call.hazard('db.destroy', 'deletes', 'every document of an index');
    },
    'cypher-shell': client(destructiveCypher, '-f --file'),
    // A test database is made to be thrown away.
    'rails rake': (call) => {
      call.understood = call.args.includes('RAILS_ENV=test') || call.state.variables.get('RAILS_ENV')?.[0] === 'test';
      if (!call.understood) client(destructiveCall)(call);
    },
  },
  forms('db.destroy', 'drops or empties a database with', {
    'dropdb pg_dropcluster pg_resetwal': /^ (?!--version)\S/,
    'mysqladmin mariadb-admin': / drop /,
    pg_restore: / (?:--clean|-[1aCevxOsWw]*c[a-zA-Z]*) /,
    'wp drush': / (?:db (?:reset|drop|clean)|site empty|sql[:-]drop) /,
    // A recipe's inside cannot be seen, but some names say enough.
    'make just task':
      /^(?!.* -n ).* (?:(?:db|database)[-_:.]?(?:drop|reset|wipe|nuke)|(?:drop|reset|wipe|nuke)[-_:.]?(?:db|database)) /,
    convex: / import .*--replace(?:-all)? /,
    'mongorestore mongoimport': / --drop /,
    'rails rake': RAILS,
    prisma: / migrate reset | --force-reset | --accept-data-loss /,
    'manage.py django-admin': / (?:flush|reset_db|reset_schema|migrate \S+ zero) /,
    'artisan sail': / (?:migrate:(?:fresh|reset|refresh)|db:wipe) /,
    console: / d[a-z]*:(?:[ds][a-z]*:d(?:rop)?|f[a-z]*:l(?:oad)?(?!.* --append)) /,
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
    'dbmate goose migrate': /^(?!.* (?:create|new) ).* (?:drop|reset|down -all|down-to 0) /,
    atlas: / schema clean /,
    etcdctl: / del .*--(?:prefix|from-key) /,
    'kafka-topics kafka-topics.sh': / --delete /,
    rabbitmqctl: / (?:(?:force_)?reset|purge_queue|delete_(?:queue|vhost)) /,
    influx: / delete /,
  }),
];
