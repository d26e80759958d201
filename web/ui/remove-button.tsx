import { useMutation } from "@tanstack/react-query";
import { type ReactElement, useState } from "react";
import { useLocation } from "wouter";
import type { Topic } from "../../src/contract/api.ts";
import { refresh } from "../queries.ts";
import { FormDialog } from "./dialog.tsx";
import { Icon } from "./icon.tsx";
import { ErrorNote } from "./states.tsx";

type Props = {
  /** Such as "Delete app". */
  label: string;
  /** Shows the label in place of an icon. */
  worded?: boolean;
  name: string;
  consequence: string;
  remove: () => Promise<unknown>;
  topic: Topic;
  /** Where to go once the thing is gone. */
  after?: string;
};

export function RemoveButton({ label, worded, name, consequence, remove, topic, after }: Props): ReactElement {
  const [asking, setAsking] = useState(false);
  const [, navigate] = useLocation();
  const removal = useMutation({
    mutationFn: remove,
    onSuccess() {
      if (after) navigate(after, { replace: true });
      void refresh(topic);
    },
  });
  return (
    <>
      <button
        type="button"
        className={worded ? "button compact" : "button quiet"}
        aria-label={label}
        title={label}
        onClick={() => setAsking(true)}
      >
        {worded ? label : <Icon name="trash" />}
      </button>
      {asking && (
        <FormDialog
          title={`${label} “${name}”?`}
          action={label}
          danger
          pending={removal.isPending}
          onSubmit={() => removal.mutate()}
          onClose={() => setAsking(false)}
        >
          <p className="muted">{consequence}</p>
          <ErrorNote error={removal.error} />
        </FormDialog>
      )}
    </>
  );
}
