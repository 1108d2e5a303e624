import { useEffect, useState } from 'react';

/** The value once it has stood still for a moment, so that typing does not send a query for each key. */
export function useSettled<Value>(value: Value, ms = 150): Value {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => settle(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
