import clsx from 'clsx';
import { ArrowDown, ArrowUp } from 'lucide-react';
import type { HTMLAttributes, KeyboardEvent, ReactNode } from 'react';
import styles from './table.module.css';

export interface Column<Row> {
  id: string;
  header: ReactNode;
  cell: (row: Row) => ReactNode;
  /** In pixels. Columns without one share the rest. */
  width?: number;
  align?: 'end';
  sortable?: boolean;
  /** Hides the column when the table is narrower than this. */
  hideBelow?: 560 | 800 | 920 | 1040 | 1200;
}

interface Rows<Row> {
  /** The name for screen readers. */
  label: string;
  rows: readonly Row[];
  rowId: (row: Row) => string;
  selected?: string | null;
  onSelect?: (id: string) => void;
}

interface TableProps<Row> extends Rows<Row> {
  columns: readonly Column<Row>[];
  sort?: { by: string; descending: boolean };
  onSort?: (columnId: string) => void;
}

/** A ref that scrolls its element into view. */
export function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

function selectable(
  id: string,
  { selected, onSelect }: Pick<Rows<never>, 'selected' | 'onSelect'>,
): HTMLAttributes<HTMLElement> {
  if (!onSelect) return {};
  return {
    tabIndex: 0,
    'aria-current': id === selected,
    onClick: () => onSelect(id),
    onKeyDown: (event: KeyboardEvent) => event.key === 'Enter' && event.target === event.currentTarget && onSelect(id),
  };
}

export function Table<Row>({ label, columns, rows, rowId, sort, onSort, ...selection }: TableProps<Row>): ReactNode {
  const cellClass = (column: Column<Row>): string =>
    clsx(column.align && styles.end, column.hideBelow && styles[`from${column.hideBelow}`]);
  const direction = sort?.descending ? 'descending' : 'ascending';
  return (
    <div className={styles.frame}>
      <table className={styles.table} aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th
                key={column.id}
                className={cellClass(column)}
                style={{ width: column.width }}
                aria-sort={sort?.by === column.id ? direction : undefined}
              >
                {column.sortable ? (
                  <button type="button" onClick={() => onSort?.(column.id)}>
                    {column.header}
                    {sort?.by === column.id && (sort.descending ? <ArrowDown /> : <ArrowUp />)}
                  </button>
                ) : (
                  column.header
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr
              key={rowId(row)}
              className={styles.row}
              ref={rowId(row) === selection.selected ? reveal : undefined}
              {...selectable(rowId(row), selection)}
            >
              {columns.map((column) => (
                <td key={column.id} className={cellClass(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Selectable rows of any shape. */
export function List<Row>({
  label,
  rows,
  rowId,
  children,
  ...selection
}: Rows<Row> & { children: (row: Row) => ReactNode }): ReactNode {
  return (
    <ul className={styles.list} aria-label={label}>
      {rows.map((row) => (
        <li
          key={rowId(row)}
          className={styles.row}
          ref={rowId(row) === selection.selected ? reveal : undefined}
          {...selectable(rowId(row), selection)}
        >
          {children(row)}
        </li>
      ))}
    </ul>
  );
}
