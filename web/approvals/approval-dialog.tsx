import type { ReactElement } from "react";
import { Modal } from "../ui/dialog.tsx";
import { ApprovalView } from "./approval-view.tsx";
import { Decide } from "./decide.tsx";
import { reviewing } from "./review.tsx";

type Props = { id: string; editing?: boolean; onClose: () => void };

/** In the top layer and over a dimmed shell, neither of which a canvas can reach. Closing it decides nothing. */
export default function ApprovalDialog({ onClose, ...shown }: Props): ReactElement {
  return (
    // Always `busy`, since the second half of the double click that opened it falls outside.
    <Modal label="Approval" className="dialog write-dialog" busy onClose={onClose}>
      <ApprovalView
        {...shown}
        onShow={(id) => reviewing.set({ id })}
        close={
          <Decide className="quiet" onDecide={onClose}>
            Close
          </Decide>
        }
      />
    </Modal>
  );
}
