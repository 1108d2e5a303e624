import { Check, ChevronDown, SquareArrowOutUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Menu, MenuItem, Tooltip } from '../_ui/overlay';
import { useStored, writeStored } from '../_ui/stored';
import styles from './ide.module.css';
import { type FilePlace, linkTo, PRODUCT_IDS, PRODUCTS, productFor } from './links';

interface ChoiceProps {
  role: 'menuitemradio' | 'menuitemcheckbox';
  checked: boolean;
  onSelect: () => void;
  children: string;
}

function Choice({ checked, children, ...props }: ChoiceProps): ReactNode {
  return (
    <MenuItem aria-checked={checked} {...props}>
      <Check visibility={checked ? undefined : 'hidden'} />
      {children}
    </MenuItem>
  );
}

/** A link that opens the file at the line, and a menu to choose the IDE. `ide` is the one that the session ran in. */
export function OpenInIde({ ide, ...place }: FilePlace & { ide?: string | null }): ReactNode {
  const product = productFor(useStored('ide'), ide);
  // Only on macOS does each IDE register a scheme of its own.
  const toolbox = (useStored('ide-toolbox') ?? String(!navigator.userAgent.includes('Mac'))) === 'true';
  const href = linkTo(place, product, toolbox);
  if (!href) return null;
  const label = `Open in ${PRODUCTS[product].name}`;
  return (
    <span className={styles.open}>
      <Tooltip text={place.line ? `${label}, at line ${place.line}` : label}>
        <a href={href} aria-label={label}>
          <SquareArrowOutUpRight />
        </a>
      </Tooltip>
      <Menu
        trigger={
          <button type="button" aria-label="Choose the IDE">
            <ChevronDown />
          </button>
        }
      >
        {PRODUCT_IDS.map((id) => (
          <Choice key={id} role="menuitemradio" checked={id === product} onSelect={() => writeStored('ide', id)}>
            {PRODUCTS[id].name}
          </Choice>
        ))}
        {'scheme' in PRODUCTS[product] && (
          <>
            <hr className={styles.rule} />
            <Choice
              role="menuitemcheckbox"
              checked={toolbox}
              onSelect={() => writeStored('ide-toolbox', `${!toolbox}`)}
            >
              Through the Toolbox App
            </Choice>
          </>
        )}
      </Menu>
    </span>
  );
}
