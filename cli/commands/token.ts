import { Command, Option } from 'commander';
import { openDatabase } from '../../db/database';
import { createToken, listTokens, revokeToken, type Token } from '../../db/queries/tokens';
import { ROLES, type Role } from '../../db/schema/access';
import { UserError } from '../../proxy/errors';
import { dataFolder } from '../../proxy/home';
import { ownerName } from '../../server/access';
import { localTime } from '../event-lines';
import { columnsOf, padded } from '../output';

function table(tokens: Token[]): string {
  const rows = [
    ['ID', 'NAME', 'ROLE', 'CREATED', 'LAST USED', 'REVOKED'],
    ...tokens.map(({ id, name, role, createdAt, usedAt, revokedAt }) => [
      String(id),
      name,
      role,
      ...[createdAt, usedAt, revokedAt].map((time) => (time === null ? '-' : localTime(time))),
    ]),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => columnsOf(row[column] ?? '')));
  return rows
    .map((row) =>
      row
        .map((cell, column) => padded(cell, width(column)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export const command = new Command('token')
  .summary("manage a team's tokens")
  .description("Manages the tokens with which a team signs in and reports to this machine's server.")
  .addHelpText('after', '\nExample:\n  acp-guard token create android-dev --role proxy');

command
  .command('create')
  .summary('make a token')
  .description('Makes a token, and prints it this once.')
  .argument('<name>', 'the person: what the token sends or changes is recorded under this name')
  .addOption(
    new Option('--role <role>', 'admin changes policy and tokens; reviewer reads and triages; proxy only reports')
      .choices(ROLES)
      .default('proxy'),
  )
  .addHelpText('after', '\nExample:\n  acp-guard token create team-lead --role admin')
  .action((name: string, { role }: { role: Role }) => {
    using db = openDatabase(dataFolder());
    const token = createToken(db, { name, role }, ownerName());
    console.error(`Made ${role} token ${token.id} for ${token.name}. It is not shown again.`);
    console.log(token.secret);
  });

command
  .command('list')
  .summary('list the tokens')
  .description('Lists the tokens, without their secrets.')
  .option('--json', 'print one JSON object a line')
  .addHelpText('after', '\nExample:\n  acp-guard token list')
  .action(({ json }: { json?: boolean }) => {
    using db = openDatabase(dataFolder());
    const tokens = listTokens(db);
    if (json) for (const token of tokens) console.log(JSON.stringify(token));
    else if (tokens.length > 0) console.log(table(tokens));
    else console.error('There are no tokens. Make one with "acp-guard token create NAME".');
  });

command
  .command('revoke')
  .summary('revoke tokens')
  .description('Revokes tokens, and closes their connections.')
  .argument('<id-or-name>', "one token's id, or a name for all of that person's")
  .addHelpText('after', '\nExample:\n  acp-guard token revoke android-dev')
  .action((which: string) => {
    using db = openDatabase(dataFolder());
    const inForce = listTokens(db).filter(({ revokedAt }) => revokedAt === null);
    const byId = inForce.filter(({ id }) => String(id) === which);
    const chosen = byId.length > 0 ? byId : inForce.filter(({ name }) => name === which.normalize('NFC'));
    if (chosen.length === 0)
      throw new UserError(`No token in force has the id or name "${which}". See "acp-guard token list".`);
    for (const { id, role, name } of chosen) {
      revokeToken(db, id, ownerName());
      console.log(`Revoked ${role} token ${id} of ${name}.`);
    }
  });
