// The paths that the rules know by name. This is data: the judge matches it, and the sandbox expands it.
import { escapeRegExp, words } from './text';

/** What a place means to a sandbox, which binds every program: git and Gradle too. `open` adds no limit. */
export type InSandbox = 'hidden' | 'read-only' | 'writable' | 'open';

export interface Place {
  /** From home (`~/…`), absolute, or else at any depth. `*` stays within a name. A folder stands for all in it. */
  patterns: string[];
  sandbox: InSandbox;
  /** Takes a path with `~` for the home folder, and ignores letter case. */
  has(path: string): boolean;
}

/** In the patterns, `␣` stands for a space. */
function place(sandbox: InSandbox, text: string): Place {
  const patterns = words(text).map((pattern) => pattern.replaceAll('␣', ' '));
  const either = (anchored: boolean): string =>
    patterns
      .filter((pattern) => /^[~/]/.test(pattern) === anchored)
      .map((pattern) => escapeRegExp(pattern).replaceAll('\\*', '[^/]*'))
      .join('|') || '(?!)';
  let matcher: RegExp | undefined;
  const has = (path: string): boolean => {
    matcher ??= new RegExp(`(?:^(?:${either(true)})|(?:^|/)(?:${either(false)}))(?:/|$)`, 'i');
    return matcher.test(path);
  };
  return { patterns, sandbox, has };
}

/** The files that an agent needs in order to call the guard lie in a temp folder whose name starts with this. */
export const LAUNCH_FOLDER_PREFIX = 'acp-guard-launch-';

export const PLACES = {
  /** Where an IDE is told to start the guard. */
  ideEntries: place(
    'read-only',
    `~/.jetbrains/acp.json ~/.config/zed/settings.json ~/AppData/Roaming/Zed/settings.json
     ~/.var/app/dev.zed.Zed/config/zed/settings.json`,
  ),
  /** Protected from the agent, though their own tools must write them. */
  toolFolders: place('open', '.git .gradle'),
  /** What git runs later, outside any sandbox. */
  gitHooks: place('read-only', '.git/hooks .git/config .git/config.worktree'),
  protected: place(
    'read-only',
    '.idea gradle.properties local.properties .github/workflows keystore keystores *.jks *.keystore *.pem *.p12',
  ),
  startup: place(
    'read-only',
    `~/.bashrc ~/.bashrc.d ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.profile ~/.zshrc ~/.zshenv
     ~/.zprofile ~/.zlogin ~/.zlogout ~/.kshrc ~/.cshrc ~/.tcshrc ~/.login ~/.xprofile ~/.xinitrc ~/.xsessionrc
     ~/.pam_environment ~/.config/fish ~/.config/nushell ~/.config/powershell ~/.config/environment.d ~/.ssh
     ~/.config/autostart ~/.config/systemd ~/.local/share/systemd ~/Library/LaunchAgents ~/Documents/PowerShell
     ~/Documents/WindowsPowerShell ~/AppData/Roaming/Microsoft/Windows/Start␣Menu/Programs/Startup`,
  ),
  /** They decide what runs, or what is approved. */
  settings: place(
    'read-only',
    `.acp-guard.json .mcp.json mcp.json mcp_config.json .claude.json .claude/settings*.json .claude/hooks
     .gemini/settings.json .gemini/policies .gemini/extensions .gemini/trustedFolders.json .codex/config.toml
     .codex/hooks.json .codex/rules opencode.json opencode.jsonc .opencode/plugin* .opencode/tool*
     ~/.config/opencode/plugin* .cursor/hooks.json .cursor/cli.json .windsurf/hooks.json .github/hooks .aider.conf.yml
     .junie/allowlist.json .vscode/settings.json .vscode/tasks.json .vscode/launch.json *.code-workspace
     .zed/settings.json .zed/tasks.json .zed/debug.json *.run.xml .husky .githooks .lefthook lefthook*.yml
     lefthook*.yaml lefthook*.toml .lefthook*.yml .pre-commit-config.yaml .pre-commit-config.yml .overcommit.yml
     .huskyrc* .simple-git-hooks* .envrc .aiexclude .aiignore .geminiignore .cursorignore .codeiumignore .claudeignore
     .aiderignore .noai ~/.gitconfig ~/.config/git/config`,
  ),
  /** Keys and sign-ins in the home folder. */
  credentials: place(
    'hidden',
    `~/.ssh ~/.gnupg ~/.aws/credentials ~/.aws/sso/cache ~/.aws/cli/cache ~/.azure ~/.config/gcloud ~/.kube/config
     ~/.docker/config.json ~/.config/gh/hosts.yml ~/.config/glab-cli ~/.config/hub ~/.config/rclone/rclone.conf
     ~/.config/doctl ~/.config/op ~/.config/sops/age ~/.oci ~/.terraform.d/credentials.tfrc.json ~/.vault-token
     ~/.cargo/credentials* ~/.gem/credentials ~/.netrc ~/_netrc ~/.git-credentials ~/.config/git/credentials ~/.pgpass
     ~/.my.cnf ~/.pypirc ~/.s3cfg ~/.boto ~/.password-store ~/.local/share/keyrings ~/Library/Keychains`,
  ),
  /** Secrets that builds and the agents themselves use, so that a sandbox cannot hide them. */
  secrets: place(
    'open',
    `*.jks *.keystore *.p12 *.pfx *.p8 *.pk8 *.ppk *.pem *.key *.kdbx id_rsa* id_dsa* id_ecdsa* id_ed25519*
     ssh_host_*_key .netrc .pgpass .htpasswd .git-credentials .dev.vars credentials.json client_secret*.json
     *service-account*.json *service_account*.json serviceAccount*.json *firebase-adminsdk*.json secrets.json
     secrets.yml secrets.yaml secrets.toml secrets.properties keystore.properties key.properties signing.properties
     *.tfstate *.tfstate.backup kubeconfig *.kubeconfig .aws/credentials .kube/config .android/adbkey
     .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json opencode/auth.json /etc/shadow /etc/gshadow
     /proc/*/environ /run/secrets /var/run/secrets`,
  ),
  /** Secret only if they hold a password or a key. */
  mayHoldSecrets: place(
    'open',
    '*.properties *.tfvars .npmrc .yarnrc.yml .envrc .pypirc .m2/settings.xml .claude.json',
  ),
  databases: place('open', '*.db *.db3 *.db-wal *.sqlite *.sqlite3 *.sqlite-wal *.duckdb *.realm *.mdb *.accdb *.rdb'),
  agentNotes: place(
    'writable',
    `~/.claude/plans ~/.claude/todos ~/.claude/tasks ~/.claude/projects/*/memory ~/.claude/agent-memory
     ~/.claude/CLAUDE.md ~/.gemini/tmp ~/.gemini/GEMINI.md ~/.codex/plans ~/.codex/memories
     ~/.local/share/opencode/plans ~/.local/share/opencode/tool-output ~/.opencode/plans`,
  ),
  homeCaches: place(
    'writable',
    `~/.cache ~/Library/Caches ~/Library/Developer/Xcode/DerivedData ~/.gradle/caches ~/.gradle/daemon ~/.gradle/wrapper
     ~/.gradle/native ~/.gradle/.tmp ~/.gradle/jdks ~/.m2/repository ~/.ivy2/cache ~/.konan ~/.android/cache
     ~/.android/build-cache ~/.npm ~/.pnpm-store ~/.local/share/pnpm/store ~/.yarn/cache ~/.yarn/berry/cache
     ~/.bun/install/cache ~/.node-gyp ~/.cargo/registry ~/.cargo/git ~/go/pkg ~/.nuget/packages ~/.pub-cache
     ~/.cocoapods/repos ~/.composer/cache ~/.ccache ~/AppData/Local/npm-cache ~/AppData/Local/pip/cache`,
  ),
  /** Names that only ever mean a cache. */
  caches: place(
    'open',
    `node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv *.egg-info
     .eggs .next .nuxt .svelte-kit .angular .astro .docusaurus .turbo .parcel-cache .vite .nyc_output .sass-cache
     .eslintcache .dart_tool .cxx .externalNativeBuild .kotlin DerivedData .terraform .terragrunt-cache .stack-work
     .zig-cache .ccls-cache CMakeFiles *.pyc *.pyo *.tsbuildinfo .DS_Store Thumbs.db`,
  ),
  /** Names that mean build output, unless git tracks what is there. */
  output: place(
    'open',
    `build _build .build build-* cmake-build-* dist dist-* out .output target obj coverage .coverage coverage.* htmlcov
     lcov.info .cache cache tmp .tmp temp logs venv vendor Pods deps .gradle .expo _site generated storybook-static
     test-results playwright-report zig-out bazel-* *.log *.log.* *.tmp *.o *.obj *.a *.so *.dylib *.dll *.exe *.class *.dex
     *.apk *.aab *.aar *.ipa *.whl *.map *.out *.test *.prof *.pprof *.hprof *.pid *.swp *.orig *.rej *.bak *~`,
  ),
  /** Among the files that git ignores, the kinds that people make and builds do not. */
  handMade: place(
    'open',
    `*.md *.txt *.pdf *.doc* *.xls* *.ppt* *.odt *.csv *.tsv *.parquet *.jsonl *.ipynb *.sql *.dump *.jpg *.jpeg *.psd *.mp4
     *.pt *.ckpt *.safetensors *.h5 *.local *.local.* local_settings.py *.override.* *.properties *.tfvars .envrc .npmrc
     google-services.json GoogleService-Info.plist config.* data uploads backup* notes`,
  ),
} satisfies Record<string, Place>;

const SYSTEM_FOLDER = new RegExp(
  `^(?:(?:/private)?/(?:${words(
    `bin boot dev etc home lib lib32 lib64 media mnt nix opt proc root run sbin snap srv sys tmp usr var private Applications
     Library System Users Volumes System/Library usr/(?:bin|sbin|lib|lib64|libexec|include|share|local) var/(?:lib|db)
     opt/homebrew`,
  ).join('|')})|[a-z]:/(?:Windows(?:/System32)?|Users|ProgramData|Program Files(?: \\(x86\\))?))$`,
  'i',
);

export function isSystemFolder(path: string): boolean {
  return SYSTEM_FOLDER.test(path);
}

/** A disk or a partition, as opposed to `/dev/null` or a terminal. */
export function isRawDevice(path: string): boolean {
  return /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|md\/|dm-|mapper\/|loop\d|nbd|mtd|block\/|k?mem$|port$|root$|vg)|^\/+\.\/PhysicalDrive|^\/proc\/sysrq-trigger$/i.test(
    path,
  );
}

/** A path where writing stores nothing. */
export function isStream(path: string): boolean {
  return /^\/dev\/(?:null|zero|full|u?random|std(?:in|out|err)|tty\w*|console|clipboard|(?:fd|pts|tcp|udp)\/.*)$|^\/proc\/self\/fd\//.test(
    path,
  );
}
