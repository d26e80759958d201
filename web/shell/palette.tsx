import "./palette.css";
import { type KeyboardEvent, type ReactElement, useState } from "react";
import { Modal } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Keys } from "../ui/keys.tsx";
import { type Command, useCommands } from "./use-commands.ts";

const reveal = (option: HTMLElement | null): void => void option?.scrollIntoView({ block: "nearest" });

export function Palette({ onClose }: { onClose: () => void }): ReactElement {
  const [words, setWords] = useState("");
  const [moved, setMoved] = useState(0);
  const commands = useCommands(words.trim());
  const active = Math.min(moved, commands.length - 1);

  function run(command: Command | undefined): void {
    onClose();
    command?.run();
  }
  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (step === 0) run(commands[active]);
    else setMoved((active + step + commands.length) % commands.length);
  }

  return (
    <Modal label="Command palette" className="dialog palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Command"
        aria-expanded="true"
        aria-controls="commands"
        aria-activedescendant={`command-${active}`}
        placeholder="Find an app, thread, table or action"
        value={words}
        onChange={(event) => {
          setWords(event.target.value);
          setMoved(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id="commands" role="listbox" aria-label="Commands" tabIndex={-1}>
        {commands.map((command, position) => (
          <button
            key={command.id}
            id={`command-${position}`}
            ref={position === active ? reveal : undefined}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={position === active}
            onMouseMove={() => setMoved(position)}
            onClick={() => run(command)}
          >
            <Icon name={command.icon} />
            <span className="clip">{command.label}</span>
            <span className="row-facts">{command.keys ? <Keys keys={command.keys} /> : command.kind}</span>
          </button>
        ))}
      </div>
      <footer className="desk-only">
        <Keys keys="↑ ↓" /> Move <Keys keys="Enter" /> Open <Keys keys="Esc" /> Close
      </footer>
    </Modal>
  );
}
