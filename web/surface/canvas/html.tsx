import { type ReactElement, useLayoutEffect, useMemo, useRef } from "react";
import { parseTemplate } from "../../../src/lang/template.ts";
import { isWithheld, LOADING } from "../../../src/lang/withheld.ts";
import { Children } from "../components/layout.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { type Drawn, partsOf, textOf } from "../components/props.ts";
import { Fault } from "../paint/faults.tsx";
import { useFormats } from "../reader.ts";
import { originOf } from "../receipt/origin.ts";
import { useHost } from "../runtime/host.ts";
import { renderBound } from "./bound-text.ts";
import { Canvas } from "./canvas.ts";

const CUT = "An Html template was cut short: its loops make more than a page can hold.";

/** In a draft, a value that is absent or null may be one whose statement has yet to arrive. */
function draftData(data: unknown): unknown {
  if (typeof data !== "object" || data === null) return LOADING;
  const arrived = (name: string | symbol): unknown => Reflect.get(data, name) ?? LOADING;
  return new Proxy(
    {},
    {
      get: (_, name) => arrived(name),
      getOwnPropertyDescriptor: (_, name) => ({ value: arrived(name), configurable: true }),
    },
  );
}

export function Html({ props }: Drawn<"Html">): ReactElement {
  const { live, queries, marksOf, openLink } = useHost();
  const formats = useFormats();
  const host = useRef<HTMLDivElement>(null);
  const canvas = useRef<Canvas>(undefined);

  const source = textOf(props.template);
  const nodes = useMemo(() => parseTemplate(source).nodes, [source]);
  const { html, cut, values } = useMemo(
    () => renderBound(nodes, live ? props.data : draftData(props.data), originOf(props, "data"), formats),
    [nodes, props, live, formats],
  );
  const waiting = live && queries.some(({ state }) => state.status === "loading");

  useLayoutEffect(() => {
    if (!host.current) return;
    canvas.current ??= new Canvas(host.current, openLink);
    canvas.current.paint(html, waiting);
  }, [html, waiting, openLink]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each paint leaves its bound values to be filled in.
  useLayoutEffect(() => canvas.current?.fill(values, marksOf), [html, waiting, values, marksOf]);

  // Rows that share a key share a mount's name, and only the first slot of a name is ever filled.
  const mounts = new Map(partsOf(props.mounts, "HtmlMount").map((mount) => [textOf(mount.name), mount.children]));

  return (
    <div className="sf-canvas">
      {isWithheld(props.template) && <Placeholder reason={props.template} />}
      {cut && <Fault message={CUT}>This page is too large to draw in full, so it stops early.</Fault>}
      <div className="sf-canvas-clip">
        <div ref={host}>
          {[...mounts].map(([name, children]) => (
            <div key={name} slot={name} className="sf-mount">
              <Children of={children} />
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
