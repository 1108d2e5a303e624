import { Gauge, LayoutDashboard, Logs, MessagesSquare, Siren, SlidersHorizontal, Users } from 'lucide-react';

export const PAGES = [
  { href: '/', label: 'Overview', icon: LayoutDashboard },
  { href: '/sessions', label: 'Sessions', icon: MessagesSquare },
  { href: '/events', label: 'Events', icon: Logs },
  { href: '/incidents', label: 'Incidents', icon: Siren },
  { href: '/advisor', label: 'Advisor', icon: Gauge },
  { href: '/policy', label: 'Policy', icon: SlidersHorizontal },
  { href: '/team', label: 'Team', icon: Users },
];
