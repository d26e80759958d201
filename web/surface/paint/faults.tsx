import { Component, type ReactElement, type ReactNode, useCallback, useEffect, useState } from "react";
import { messageOf } from "../../../src/contract/outcome.ts";
import { type Host, useHost } from "../runtime/host.ts";

/** The faults that a surface's components have now, each said once, and the way for a component to add its own. */
export function useFaults(): [string[], Host["addFault"]] {
  const [faults, setFaults] = useState<{ message: string }[]>([]);
  const addFault = useCallback((message: string) => {
    const fault = { message };
    setFaults((others) => [...others, fault]);
    return () => setFaults((all) => all.filter((other) => other !== fault));
  }, []);
  return [[...new Set(faults.map(({ message }) => message))], addFault];
}

/** Stands where something could not be drawn, and counts against the paint for as long as it does. */
export function Fault({ message, children }: { message: string; children: ReactNode }): ReactElement {
  const { addFault } = useHost();
  useEffect(() => addFault(message), [addFault, message]);
  return <p className="sf-caveat">{children}</p>;
}

type Props = { name: string; children: ReactNode };
type State = { drawing?: ReactNode; thrown?: string };

/** OpenUI's own boundary would go on showing the last good values, and tell nobody. New props get a new try. */
export class Guard extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromProps({ children }: Props, { drawing }: State): State | null {
    return children === drawing ? null : { drawing: children, thrown: undefined };
  }

  static getDerivedStateFromError(error: unknown): State {
    return { thrown: messageOf(error) };
  }

  override render(): ReactNode {
    const { name, children } = this.props;
    if (this.state.thrown === undefined) return children;
    return <Fault message={`${name} threw an error: ${this.state.thrown}`}>This part could not be drawn.</Fault>;
  }
}
