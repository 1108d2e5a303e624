import { Moon, Sun, SunMoon } from 'lucide-react';
import { writeStored } from '../_ui/stored';

const theme = (value: string | null, label: string, icon: typeof Sun) => ({
  value,
  label,
  icon,
  choose: (): void => writeStored('theme', value),
});

export const THEMES = [theme(null, 'System', SunMoon), theme('light', 'Light', Sun), theme('dark', 'Dark', Moon)];
