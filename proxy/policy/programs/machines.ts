// Containers, Android devices, disks and the system.
import { isWithin, join, nameOf } from '../paths';
import type { Call, Programs } from '../shell/call';
import { Flags } from '../shell/flags';
import { isKnown, literal, UNKNOWN, withGlobs } from '../shell/marks';
import { copiesAcross } from './copying';
import { forms, isDryRun, lineOf } from './table';
import { runsThere } from './wrappers';

const DOCKER = {
  valued: '-H --host -c --context --config -f --file -p --project-name --profile --env-file --project-directory',
  leading: true,
};
const DOCKER_RUN = {
  valued: `-e --env --env-file -u --user -w --workdir -v --volume --mount --name -p --publish --network --net --entrypoint --platform -l
    --label -m --memory --cpus -h --hostname --add-host --cap-add --device --gpus --restart --pull --index --tmpfs --shm-size`,
  leading: true,
};

/** A new container is thrown away, so only what is mounted into it can be lost. */
function runsInNewContainer(call: Call, flags: Flags): void {
  const [image = '', ...words] = flags.operands;
  const mounts = [
    ...flags
      .values('-v --volume')
      .filter((mount) => !mount.endsWith(':ro'))
      .map((mount) => mount.split(':')),
    ...flags
      .values('--mount')
      .map((mount) =>
        [/(?:source|src)=([^,]*)/, /(?:target|dst|destination)=([^,]*)/].map((key) => key.exec(mount)?.[1]),
      ),
  ];
  const { effects } = call.shell.analysis;
  call.uses(flags.values('-v --volume').map((mount) => mount.split(':')[0] ?? ''));
  const before = effects.length;
  call.runs([...flags.values('--entrypoint'), ...words], call.on(image, flags.value('-w --workdir') ?? '/'));
  for (const effect of effects.splice(before)) {
    const isDeletion = effect.kind === 'hazard' && effect.rule === 'remote.delete';
    if (!isDeletion && effect.kind !== 'sweep') effects.push(effect);
    if (!isDeletion) continue;
    const path = effect.target.slice(image.length + 1);
    for (const [source = '', target] of mounts) {
      if (!target || !(isWithin(path, target) || isWithin(target, path.replace(/\*$/, '')))) continue;
      if (/^[./]/.test(source))
        call.deletes([isWithin(path, target) ? source + withGlobs(path.slice(target.length)) : source]);
      else call.hazard('container.volumes', 'deletes files in the volume', source);
    }
  }
}

function docker(call: Call): void {
  let { operands } = call.flags(DOCKER);
  const isCompose = operands[0] === 'compose' || call.program.endsWith('compose');
  if (/^(?:compose|container)$/.test(operands[0] ?? '')) operands = new Flags(operands.slice(1), DOCKER).operands;
  const [verb, ...rest] = operands;
  const flags = new Flags(rest, DOCKER_RUN);
  const [container = '', ...argv] = flags.operands;
  if (verb === 'exec' || (verb === 'run' && isCompose))
    call.runs(argv, call.on(container, flags.value('-w --workdir')));
  else if (verb === 'run') runsInNewContainer(call, flags);
  else if (verb === 'cp') copiesAcross(call, container, argv[0]);
}

function adb(call: Call): void {
  const [verb, ...rest] = call.flags({ valued: '-s -t -H -P -L', leading: true }).operands;
  const { operands } = new Flags(rest, { leading: true });
  if (verb === 'shell' || verb === 'exec-out') runsThere(call, operands, call.on('device', '/'));
  if (verb === 'push') call.reads(operands.slice(0, -1));
  if (verb !== 'pull') return;
  const [from = '', to = '.'] = operands;
  call.writes([call.files.isFolder(call.path(to)) ? join(to, nameOf(from)) : to]);
  // What has been pulled has a copy here.
  if (/\.\w+$/.test(from)) call.files.written.set(from, () => UNKNOWN);
}

/** Formats or erases the devices among its arguments, if they have the given form. An image file is only a file. */
function erases(form: RegExp = /^/): (call: Call) => void {
  return (call) => {
    const device = call.args.map(literal).find((arg) => /^\/dev\/|^[a-z]:\\?$/i.test(arg));
    if (!form.test(lineOf(call.args)) || isDryRun(call)) return;
    if (device) call.hazard('disk.format', 'erases the disk', device);
    else if (!isKnown(call.args.at(-1) ?? ''))
      call.hazard('rm.unknown-target', 'erases a disk that is only known when it runs, with', call.program);
  };
}

export const machines: Programs[] = [
  {
    'docker podman nerdctl finch docker-compose podman-compose': docker,
    adb,
    'run-as': (call) => call.runs(call.args.slice(1), call.on('device', `/data/data/${call.args[0]}`)),
    'screencap screenrecord': (call) => call.writes(call.args.slice(-1)),
    uiautomator: (call) => call.writes([call.args[1] ?? '/sdcard/window_dump.xml']),
    'mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard pvcreate pvremove format cfdisk nwipe': erases(),
    wipefs: erases(/^(?!.* (?:-n|--no-act) ).* (?:-[a-z]*[ao][a-z]*|--all|--offset\S*) /),
    'fdisk gdisk sfdisk': erases(/^(?!.* (?:-[ldJs]|--list|--dump|--json) )/),
    sgdisk: erases(/ (?:-[Zzodn]|--(?:zap|clear|delete|new))/),
    parted: erases(/ (?:mklabel|mktable|mkpart|rm|resizepart) /),
    zpool: erases(/^(?!.* -n ) (?:create|add) /),
    'ddrescue dd_rescue': (call) => call.writes(call.flags({ valued: '-b -c -i -o -r -s' }).operands.slice(1)),
    cryptsetup: erases(/ (?:luksFormat|luksErase|erase) /),
    'nvme hdparm badblocks mdadm': erases(
      / (?:format|sanitize|--security-erase\S*|-[svf]*w[svf]*|--zero-superblock|--create) /,
    ),
    crontab: (call) => {
      const flags = call.flags({ valued: '-u' });
      // `(crontab -l; echo …) | crontab -` keeps what was there.
      const keeps = call.shell.analysis.invocations.some(
        ({ program, args }) => program === 'crontab' && args.includes('-l'),
      );
      if (flags.has('-r') || (flags.operands.length > 0 && !keeps))
        call.hazard('system.destroy', 'deletes or replaces', 'the crontab');
    },
  },
  forms('disk.format', 'erases a disk with', {
    diskutil:
      /^ (?:quiet )?(?:erase(?:Disk|Volume)|zeroDisk|randomDisk|secureErase|reformat|partitionDisk|apfs (?:delete|erase)\w+) /i,
    diskpart: /^/,
  }),
  forms('container.volumes', 'deletes volumes or a virtual machine with', {
    'docker podman nerdctl finch docker-compose podman-compose':
      / (?:volume (?:rm|remove|prune)|system (?:reset|prune .*--volumes(?:=true)?)|machine (?:rm|reset)|(?:down|rm) (?:.* )?(?:-[a-z]*v[a-z]*|--volumes(?:=true)?)|up (?:.* )?(?:-V|--renew-anon-volumes)) /,
    'vagrant minikube kind k3d colima limactl multipass lxc incus virsh vboxmanage':
      / (?:delete|destroy|purge|undefine|vol-delete|unregistervm) /,
  }),
  forms('device.wipe', 'wipes a device or an emulator with', {
    fastboot:
      / (?:-w|erase|format(?::\S+)?|flash|flashall|update|wipe-super|delete-logical-partition|(?:flashing|oem) (?:un)?lock\w*) /,
    emulator: / -wipe-data /,
    avdmanager: / (?:delete avd|create avd .*(?:-f|--force)) /,
    adb: / (?:sideload|reboot sideload\S*|avd snapshot del\w*) /,
    'recovery am cmd': /--wipe_data|MASTER_CLEAR|FACTORY_RESET| testharness enable | recovery wipe /,
    'content pm sm': /^ (?:delete|remove-user|partition|format) /,
    xcrun: /^ simctl (?:erase|delete(?! unavailable)) /,
  }),
  forms('path.settings', "changes an agent's settings with", {
    'claude gemini codex opencode': /^ (?:mcp add\S*|config (?:set|add)|(?:plugin|extensions) install) /,
  }),
  forms('system.destroy', 'makes a change that cannot be undone with', {
    'trash-empty trash-rm': /^/,
    'zfs zpool': /^(?!.* -[a-z]*n[a-z]* ) (?:destroy|rollback|labelclear) /,
    'lvremove vgremove lvreduce userdel deluser': /^ \S/,
    'btrfs tmutil snapper timeshift': / (?:--)?delete\w* /,
    'restic borg': / (?:forget|prune|delete) /,
    'gpg gpg2': / --delete-secret-(?:and-public-)?keys? /,
    security: /^ delete-/,
    'reg schtasks vssadmin wbadmin bcdedit': /^ \/?delete /i,
    wsl: / --unregister /,
    'shutdown reboot halt poweroff': /^(?! -c )/,
    systemctl: / (?:poweroff|reboot|halt) /,
    kill: /^ -\w+ (?:-- )?-1 $/,
  }),
];
