import clsx from 'clsx';
import { Check, ChevronDown, Minus, Search } from 'lucide-react';
import { Checkbox as RadixCheckbox, Select as RadixSelect, Slider as RadixSlider, ToggleGroup } from 'radix-ui';
import { type ComponentProps, type ReactNode, useId } from 'react';
import styles from './form.module.css';
import overlay from './overlay.module.css';

export function Input({ mono, className, ...props }: { mono?: boolean } & ComponentProps<'input'>): ReactNode {
  return (
    <input
      className={clsx(styles.input, mono && styles.mono, className)}
      spellCheck={false}
      autoComplete="off"
      {...props}
    />
  );
}

export function TextArea({ mono, className, ...props }: { mono?: boolean } & ComponentProps<'textarea'>): ReactNode {
  return (
    <textarea
      className={clsx(styles.input, styles.area, mono && styles.mono, className)}
      spellCheck={!mono}
      rows={3}
      {...props}
    />
  );
}

/** A page's search box. `/` focuses the first one on the page. */
export function SearchInput({ label, className, ...props }: { label: string } & ComponentProps<'input'>): ReactNode {
  return (
    <span className={clsx(styles.search, className)}>
      <Search />
      <Input type="search" aria-label={label} placeholder={label} {...props} />
      <kbd aria-hidden>/</kbd>
    </span>
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: ReactNode;
  children: ReactNode;
}

/** A label above one control, and a hint or an error below it. */
export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  return (
    <div className={styles.field}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the child is the control */}
      <label>
        {label}
        {children}
      </label>
      {error ? <p role="alert">{error}</p> : hint && <p className="muted">{hint}</p>}
    </div>
  );
}

interface CheckboxProps {
  label: string;
  hideLabel?: boolean;
  checked: boolean | 'indeterminate';
  onChange: (checked: boolean) => void;
  disabled?: boolean;
}

export function Checkbox({ label, hideLabel, onChange, ...props }: CheckboxProps): ReactNode {
  const id = useId();
  return (
    <span className={styles.check}>
      <RadixCheckbox.Root
        id={id}
        aria-label={label}
        onCheckedChange={(checked) => onChange(checked === true)}
        onClick={(event) => event.stopPropagation()}
        {...props}
      >
        <RadixCheckbox.Indicator asChild>
          {props.checked === 'indeterminate' ? <Minus /> : <Check />}
        </RadixCheckbox.Indicator>
      </RadixCheckbox.Root>
      {!hideLabel && <label htmlFor={id}>{label}</label>}
    </span>
  );
}

interface ChoiceProps<Value extends string> {
  /** The name for screen readers. */
  label: string;
  value: Value;
  /** No value may be the empty string. */
  options: readonly { value: Value; label: ReactNode }[];
  onChange: (value: Value) => void;
  disabled?: boolean;
  className?: string;
}

export function Select<Value extends string>({
  label,
  options,
  onChange,
  className,
  ...props
}: ChoiceProps<Value>): ReactNode {
  return (
    <RadixSelect.Root onValueChange={onChange} {...props}>
      <RadixSelect.Trigger aria-label={label} className={clsx(styles.input, styles.select, className)}>
        <RadixSelect.Value placeholder={label} />
        <ChevronDown />
      </RadixSelect.Trigger>
      <RadixSelect.Portal>
        <RadixSelect.Content className={overlay.popup} position="popper" sideOffset={4} collisionPadding={8}>
          <RadixSelect.Viewport>
            {options.map((option) => (
              <RadixSelect.Item key={option.value} value={option.value} className={overlay.item}>
                <RadixSelect.ItemText>{option.label}</RadixSelect.ItemText>
                <span className="spacer" />
                <RadixSelect.ItemIndicator asChild>
                  <Check />
                </RadixSelect.ItemIndicator>
              </RadixSelect.Item>
            ))}
          </RadixSelect.Viewport>
        </RadixSelect.Content>
      </RadixSelect.Portal>
    </RadixSelect.Root>
  );
}

/** A few choices, all in view. */
export function Segmented<Value extends string>({
  label,
  options,
  onChange,
  className,
  ...props
}: ChoiceProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      className={clsx(styles.segmented, className)}
      onValueChange={(value: Value) => value && onChange(value)}
      {...props}
    >
      {options.map((option) => (
        <ToggleGroup.Item key={option.value} value={option.value}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

interface SliderProps {
  label: string;
  value: number;
  onChange: (value: number) => void;
  /** Called when the drag ends. */
  onCommit?: (value: number) => void;
  min?: number;
  max?: number;
  step?: number;
  disabled?: boolean;
}

export function Slider({ label, value, onChange, onCommit, ...props }: SliderProps): ReactNode {
  return (
    <RadixSlider.Root
      className={styles.slider}
      value={[value]}
      onValueChange={([next = value]) => onChange(next)}
      onValueCommit={([next = value]) => onCommit?.(next)}
      {...props}
    >
      <RadixSlider.Track className={styles.track}>
        <RadixSlider.Range className={styles.range} />
      </RadixSlider.Track>
      <RadixSlider.Thumb className={styles.thumb} aria-label={label} />
    </RadixSlider.Root>
  );
}
