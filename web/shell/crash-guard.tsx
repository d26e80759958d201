import { Component, type ReactNode } from "react";
import { messageOf } from "../../src/contract/outcome.ts";
import { Page } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

type State = { failure?: string };

/** Keeps the workspace standing when one view throws, or its code cannot be fetched. */
export class CrashGuard extends Component<{ children: ReactNode }, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <Page title="Something went wrong">
        <Empty icon="alert" title="This view could not be shown" detail={this.state.failure}>
          <button type="button" className="button primary" onClick={() => location.reload()}>
            Reload
          </button>
        </Empty>
      </Page>
    );
  }
}
