// Cloud, cluster and hosting tools. Nearly all of them say "delete" with one of a few verbs.
import type { Call, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { literal } from '../shell/marks';
import { copiesAcross } from './copying';
import { forms, isDryRun, subjectOf } from './table';
import { runsThere } from './wrappers';

const VERB =
  /^(?:[\w-]+:)*(?:batch-|bulk-|force-|admin-|schedule-key-)?(?:delete|deletion|destroy|drop|purge|terminate|teardown|deregister|wipe|rm|rb|remove|reset(?!-))(?:[-:][\w:-]+)?$/;
/** What these name is a setting, a label or a local file: easy to put back. */
const SLIGHT =
  /^(?:config|configure|configurations|components|extensions?|plugins?|alias|context|auth|cache|label|completion|help|.*-(?:tags?|labels?|message|iam-policy-binding))$/;
/** After another verb, a word such as `delete-user` is only a name. */
const OTHER_VERB =
  /^(?:[\w-]+:)*(?:list|ls|get|show|view|describe|inspect|info|status|diff|checks|create|add|set|update|edit|search|logs?|tail|watch|run|invoke|call|execute|deploy|start|restart|scale|open|close|ready|review|merge|checkout|clone|select|cp|download|upload|comment)$/;
/** As the first word these are services, not verbs: `gcloud run`, `aws logs`, `az search`. */
const SERVICE = /^(?:run|logs|deploy|search)$/;

/** A flag's value is never the verb: in `gh pr create --title delete` nothing is deleted. */
function commandWords(args: string[]): string[] {
  const isSwitch = (arg: string = ''): boolean =>
    !arg.startsWith('-') ||
    arg.includes('=') ||
    /^-(?:[mqvy]|-quiet|-yes|-force|-debug|-verbose|-json|-all|-recursive|-non?-[\w-]+)$/.test(arg);
  return args.filter((arg, at) => !/^(?:-|alpha$|beta$)/.test(arg) && isSwitch(args[at - 1]));
}

function deletesByVerb(call: Call): void {
  const words = commandWords(call.args).slice(0, 6);
  const at = words.findIndex((word) => VERB.test(word));
  const isSlight = words
    .slice(0, at + 1)
    .some((word, index) => SLIGHT.test(word) || (OTHER_VERB.test(word) && !(index === 0 && SERVICE.test(word))));
  if (at >= 0 && !isSlight && !isDryRun(call)) call.hazard('cloud.delete', 'deletes resources with', subjectOf(call));
}

/** Copies between this machine and a bucket. */
function storage(call: Call): void {
  const words = new Flags(call.args, { valued: '--exclude --include --profile --region --acl' }).operands;
  const at = words.findIndex((word) => /^(?:cp|copy|mv|move|sync|rsync)$/.test(word));
  if (at < 0 || isDryRun(call) || call.args.includes('-n')) return;
  const isLocal = (word: string): boolean => !/^[\w-]{2,}:/.test(word);
  const destination = words.at(-1) ?? '';
  const prunes =
    call.args.some((arg) => /^(?:-d|--delete.*)$/.test(arg)) || (call.program === 'rclone' && words[at] === 'sync');
  call.reads(words.slice(at + 1, -1).filter(isLocal), {
    deep: true,
    exclude: call.flags({ valued: '--exclude' }).values('--exclude').map(literal),
  });
  if (isLocal(destination)) call.writes([destination], words[at]?.endsWith('sync') ? 'add' : 'replace');
  if (prunes && isLocal(destination)) call.deletes([`${destination}/`]);
  else if (prunes) call.hazard('cloud.delete', 'deletes whatever the source lacks in', destination);
}

const KUBECTL = {
  valued:
    '-n --namespace --context --kubeconfig --cluster -c --container -f --filename -l --selector -o --output -k --as -s',
};

function kubectl(call: Call): void {
  const flags = call.flags(KUBECTL);
  const [verb, subject = '', ...rest] = flags.operands;
  if (verb === 'exec' || verb === 'rsh') call.runs(rest, call.on(subject));
  else if (verb === 'cp') copiesAcross(call, subject, rest[0]);
  else if (
    verb === 'get' &&
    /^secrets?(?:\/|$)/.test(subject) &&
    /^(?:yaml|json|go-template)/.test(flags.value('-o --output') ?? '')
  ) {
    call.hazard('secret.print', 'prints', subjectOf(call));
  } else if (
    !isDryRun(call) &&
    (verb === 'delete' ||
      (verb === 'replace' && flags.has('--force')) ||
      flags.has('--prune --delete-emptydir-data --delete-local-data'))
  ) {
    call.hazard('cloud.delete', 'deletes resources with', subjectOf(call));
  }
}

export const clouds: Programs[] = [
  {
    [`aws gcloud gsutil bq az azd doctl hcloud linode-cli vultr-cli scw civo oci ibmcloud aliyun openstack eksctl kops gh glab heroku fly flyctl
      vercel netlify firebase wrangler railway render supabase neon neonctl pscale turso atlas amplify eb copilot cf sam serverless sls sst cdk
      cdktf pulumi argocd flux velero vault consul nomad s3cmd mc b2 azcopy rclone databricks confluent twilio stripe skaffold
      devspace garden kamal dokku convex`]: deletesByVerb,
    'aws gsutil gcloud rclone s3cmd': storage,
    'kubectl oc k': kubectl,
    gh: (call) =>
      /^(?:gist create|release (?:upload|create))$/.test(call.args.slice(0, 2).join(' ')) &&
      call.reads(call.flags().operands.slice(2)),
    ansible: (call) => {
      const flags = call.flags({ valued: '-a --args -m -i -u -e' });
      const args = flags.value('-a --args') ?? '';
      if (args.includes('state=absent')) call.hazard('remote.delete', 'deletes', args);
      else runsThere(call, [args], call.on(flags.operands[0] ?? 'hosts'));
    },
    'gcloud fly flyctl vagrant': (call) => {
      const code = call.args.includes('ssh') && call.flags({ valued: '--command -C -c' }).value('--command -C -c');
      if (code) runsThere(call, [code], call.on(call.program, '~'));
    },
  },
  forms('cloud.delete', 'deletes resources with', {
    'terraform tofu terragrunt':
      /^(?!.* (?:plan|output|show|select|new) ).* (?:destroy|--?destroy(?:=true)?|state (?:rm|push)|workspace delete) /,
    aws: / (?:close-account|release-address) /,
    'aws-nuke cloud-nuke': / --no-dry-run |^ (?:aws|gcp) /,
    az: / deployment .*--mode[ =]complete /i,
    mc: /^ mirror .*--remove /,
    nomad: / stop .*-purge /,
    vault: /^ (?:secrets|auth) disable /,
    'helm helmfile':
      /^(?!.* (?:plugin|repo|get|history|status|list|show|search|template|install|upgrade|-h) ).* (?:uninstall|delete|del|un|destroy) /,
    'pulumi azd tilt': /^ down /,
    'gh glab': /^ api .*(?:-X ?|--method[ =])DELETE /i,
    firebase: / hosting:disable /,
    rclone: /^ (?:deletefile|cleanup) /,
    'http https xh': /^ (?:-\S+ )*DELETE (?!(?:\w+:\/\/)?(?:localhost|127\.|:))/,
    'cargo gem': /^ yank /,
  }),
  forms('git.force-push', 'may overwrite commits with', { gh: /^ repo sync .*--force / }),
  forms('secret.print', 'prints a credential with', {
    'gh glab': /^ auth (?:token|status .*(?:-t|--show-token)) /,
    aws: / (?:get-secret-value|export-credentials|get-session-token|--with-decryption|configure get \S*(?:secret|token)\S*) /,
    gcloud: / (?:print-(?:access|identity)-token|secrets versions access) /,
    az: / (?:get-access-token|keyvault secret (?:show|download)|keys list) /,
    'kubectl oc': / config view .*--raw /,
    vault: /^ (?:kv get|read|print token) /,
    security: /^ (?:find-\w+-password .*-[wg]|dump-keychain|export) /,
    'gpg gpg2': / --export-secret-(?:sub)?keys? /,
    'op pass secret-tool': /^ (?:read|show|lookup|item get) /,
    heroku: /^ auth:token /,
  }),
];
