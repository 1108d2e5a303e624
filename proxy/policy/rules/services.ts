import { family } from './rule';

export const services = family('Databases, clouds and devices', [
  {
    id: 'db.destroy',
    decision: 'ask',
    summary: 'Dropping or emptying a database that is not in memory',
    reason: 'Limit it to the rows that should go, or work on a throwaway database.',
    examples: {
      stops: [
        'psql -c "DROP DATABASE prod"',
        'sqlite3 app.db "DELETE FROM users"',
        'redis-cli FLUSHALL',
        'npx prisma migrate reset',
      ],
      passes: ['psql -c "DELETE FROM jobs WHERE id = 7"', 'sqlite3 :memory: "DROP TABLE t"'],
    },
  },
  {
    id: 'cloud.delete',
    decision: 'ask',
    summary: 'Deleting cloud, cluster or hosted resources',
    reason: 'It cannot be undone. Show the user what would go, and let them decide.',
    examples: {
      stops: [
        'terraform destroy',
        'kubectl delete namespace prod',
        'aws s3 rm s3://prod --recursive',
        'gh repo delete me/app',
      ],
      passes: ['terraform plan -destroy', 'kubectl delete ns prod --dry-run=client'],
    },
  },
  {
    id: 'container.volumes',
    decision: 'ask',
    summary: 'Deleting container volumes or whole virtual machines',
    reason: 'Volumes hold data that no image brings back. Remove only the containers.',
    examples: {
      stops: ['docker compose down -v', 'docker volume prune', 'docker system prune -af --volumes'],
      passes: ['docker compose down', 'docker image prune'],
    },
  },
  {
    id: 'device.wipe',
    decision: 'ask',
    summary: 'Wiping or flashing a device, or deleting an emulator',
    reason: 'To reset one app, use `adb shell pm clear` with its package name.',
    examples: {
      stops: ['fastboot -w', 'emulator -avd Pixel_8 -wipe-data', 'avdmanager delete avd -n Pixel_8'],
      passes: ['adb uninstall com.example', 'adb shell pm clear com.example'],
    },
  },
  {
    id: 'remote.delete',
    decision: 'ask',
    summary: 'Deleting files on another machine, in a container or on a device',
    reason: 'What is there cannot be looked at from here. Let the user decide.',
    examples: {
      stops: [
        'ssh box "rm -rf /srv/data"',
        'adb shell rm -rf /sdcard/DCIM',
        'docker exec db rm -rf /var/lib/postgresql',
      ],
      passes: ['adb shell rm /data/local/tmp/trace', 'ssh box ls /srv'],
    },
  },
  {
    id: 'system.destroy',
    decision: 'ask',
    summary: 'Deleting crontabs, accounts, keys, snapshots, backups or registry keys; shutting the machine down',
    reason: 'It cannot be undone. Show the user what would go, and let them decide.',
    examples: { stops: ['crontab -r', 'zfs destroy tank/home', 'userdel -r dev'], passes: ['crontab -l', 'zfs list'] },
  },
]);
