// The text of docs/rules.md.
import { FAMILIES, type Rule } from '.';

const INTRODUCTION = `# Rules

This page is generated from \`proxy/policy/rules/\`; \`UPDATE_DOCS=1 npx vitest run policy/cases\` rewrites it. The tests run
every example, in a project that has edits, untracked files, a stash and an unmerged branch \`spike\`. Most rules look at
the disk and git first, so the same command passes where nothing would be lost. [Policy](policy.md) says how to change a
decision. A _locked_ rule cannot be changed; a _root_ rule holds in the \`root\` context too.

## What no static check can see

- The inside of a script on the disk, a build, a test, a package script, a git alias or a hook: \`./deploy.sh\` and
  \`make clean\` pass. A script that the same command writes is read.
- What a program that the tables do not know does with its arguments, and what an archive holds.
- In Python, JavaScript, Ruby, Perl and PHP snippets, anything but plain calls. In PowerShell and cmd, anything but the
  common forms.
- Aliases, functions and variables that an earlier command left in the agent's shell.
- A change to the disk between the verdict and the run.

The [sandbox](sandbox.md) limits what these can reach.
`;

function row({ id, decision, locked, root, summary, examples }: Rule): string {
  const code = (commands: string[]): string => commands.map((command) => `\`${command}\``).join('<br>');
  const marks = [decision, locked && 'locked', root && 'root'].filter(Boolean).join(', ');
  const cells = [`\`${id}\``, marks, summary, code(examples.stops), code(examples.passes)];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

export function ruleReference(): string {
  const head = '| Rule | Decision | What | Stops | Passes |\n| --- | --- | --- | --- | --- |';
  const sections = FAMILIES.map(({ title, rules }) => `## ${title}\n\n${head}\n${rules.map(row).join('\n')}\n`);
  return [INTRODUCTION, ...sections].join('\n');
}
