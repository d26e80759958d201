import { Component, type ReactElement, type ReactNode, useEffect } from "react";
import { messageOf } from "../../src/contract/outcome.ts";
import { connection } from "../api.ts";
import { useStore } from "../store.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Loading } from "../ui/states.tsx";

type State = { failure?: string };

/** Keeps the workspace standing when one view throws, or its code cannot be fetched. */
export class CrashGuard extends Component<{ children: ReactNode }, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    return this.state.failure === undefined ? this.props.children : <Crashed failure={this.state.failure} />;
  }
}

function Crashed({ failure }: { failure: string }): ReactElement {
  const away = useStore(connection) === "away";
  // A browser remembers a failed import, so a view that was opened while the server was away needs a fresh page.
  useEffect(() => connection.subscribe(() => connection.get() === "open" && location.reload()), []);
  if (away)
    return (
      <Page title="Waiting for Snappy OS">
        <Loading />
      </Page>
    );
  return (
    <Page title="Something went wrong">
      <Empty icon="alert" title="This view could not be shown" detail={failure}>
        <button type="button" className="button primary" onClick={() => location.reload()}>
          Reload
        </button>
      </Empty>
    </Page>
  );
}
