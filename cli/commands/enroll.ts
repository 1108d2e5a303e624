import { Command } from 'commander';
import { dataFolder } from '../../proxy/home';

export const command: Command = new Command('enroll')
  .summary("report to a team's server")
  .description("Makes this machine report to a team's server, and follow its policy.")
  .argument('[url]', "the server's address; without it, shows whether this machine is enrolled")
  .option('--token <token>', 'a token with the proxy role (default: ACP_GUARD_TOKEN, or standard input)')
  .option('--undo', "leave the team, and go back to this machine's own policy and dashboard")
  .addHelpText('after', '\nExamples:\n  acp-guard enroll https://guard.example.com\n  acp-guard enroll --undo')
  .action(async (url: string | undefined, { token, undo }: { token?: string; undo?: boolean }) => {
    const { enroll, leave, showEnrolment } = await import('../enrolment');
    if (undo) await leave(dataFolder());
    else if (url) await enroll(dataFolder(), url, token ?? process.env.ACP_GUARD_TOKEN);
    else await showEnrolment(dataFolder());
  });
