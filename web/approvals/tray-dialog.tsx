import type { ReactElement } from "react";
import { Link } from "wouter";
import { Modal } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Tray } from "./tray.tsx";

export default function TrayDialog({ onClose }: { onClose: () => void }): ReactElement {
  return (
    <Modal label="Review" className="dialog tray-dialog" onClose={onClose}>
      <header className="page-bar">
        <h2 tabIndex={-1} data-autofocus>
          Review
        </h2>
        <div className="cluster">
          <Link href="/approvals" className="button quiet compact">
            History
          </Link>
          <button
            type="button"
            className="button quiet"
            aria-label="Close"
            onClick={({ detail }) => detail < 2 && onClose()}
          >
            <Icon name="close" />
          </button>
        </div>
      </header>
      <Tray />
    </Modal>
  );
}
