import { useEffect, useRef, useState } from "react";

/** Follows a value at most once in `ms`, always ending on the latest. With 0 it is the value itself. */
export function useThrottled<T>(value: T, ms: number): T {
  const [shown, setShown] = useState(value);
  const shownAt = useRef(0);

  useEffect(() => {
    const show = (): void => {
      shownAt.current = performance.now();
      setShown(value);
    };
    const timer = setTimeout(show, shownAt.current + ms - performance.now());
    return () => clearTimeout(timer);
  }, [value, ms]);

  return ms === 0 ? value : shown;
}
