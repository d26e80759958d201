import { callsTo, isCall, type Program } from "../../lang/program.ts";
import { type Element, elementsIn, isNull, literalOf, type Step } from "../../lang/trace/shape.ts";
import { BOUND_VALUE } from "./markup.ts";
import type { Screen } from "./screen.ts";

/** Refuses what looks as if it did something and does nothing. */
export function checkControls(program: Program, screen: Screen): void {
  const { trace, reportOn } = screen;
  const run = new Set(trace.steps.filter(({ name }) => name === "Run").map(({ target }) => target));
  for (const [statement] of callsTo(program, "Mutation")) {
    if (!run.has(statement))
      reportOn({ statement })(
        "dead_control",
        `Nothing that is shown runs ${statement}.`,
        `Add Button("…", Action([@Run(${statement})])), or remove it.`,
      );
  }
  for (const step of trace.steps) {
    const fault = stepFault(program, step);
    if (fault) reportOn(step)("dead_control", ...fault);
  }

  // In a form, a button with no action sends the answers to the assistant.
  const submits = new Set(
    trace.elements
      .filter(({ name }) => name === "Form")
      .flatMap((form) => elementsIn(form.props.buttons).flatMap((group) => elementsIn(group.props.buttons))),
  );
  const changesNothing = ({ name, target = "" }: Step) =>
    (name === "Set" || name === "Reset") &&
    !trace.statesRead.has(target) &&
    !trace.elements.some(({ binds }) => binds === target);
  for (const button of trace.elements.filter(({ name }) => name === "Button")) {
    const refuse = (why: string, hint: string) =>
      reportOn(button)("dead_control", `The button "${literalOf(button.props.label) ?? "…"}" ${why}.`, hint);
    const actions = (button.props.action ?? []).filter((shape) => !isNull(shape));
    if (actions.some(({ kind }) => kind !== "action"))
      refuse("takes its action from data or text", "Write the steps out, as in Action([@Set($id, r.id)]).");
    else if (
      actions.length === 0
        ? !submits.has(button)
        : actions.every((action) => action.kind === "action" && action.steps.every(changesNothing))
    ) {
      refuse(
        "does nothing",
        'Give it a step that has an effect: @Set of a $variable that something reads, @Run, @OpenUrl or @ToAssistant("…").',
      );
    }
  }
  for (const { props } of trace.elements.filter(({ name }) => name === "Form")) {
    const steps = elementsIn(props.buttons)
      .flatMap((group) => elementsIn(group.props.buttons))
      .flatMap((button) => button.props.action ?? [])
      .flatMap((action) => (action.kind === "action" ? action.steps : []));
    const writes = steps.some(
      ({ name, target = "" }) => name === "Stage" || isCall(program.statements.get(target), "Mutation"),
    );
    for (const field of writes ? elementsIn(props.fields).flatMap((control) => elementsIn(control.props.input)) : []) {
      if (field.props.name && !trace.statesRead.has(field.binds ?? "")) {
        reportOn(field)(
          "dead_control",
          `The form's write ignores its field "${literalOf(field.props.name)}".`,
          "Pass the field a $variable as its value, and use that in the write's arguments.",
        );
      }
    }
  }
  checkMounts(screen);
}

function stepFault({ statements }: Program, { name, target = "", args }: Step): [string, string] | undefined {
  if (name === "Run" && !isCall(statements.get(target), "Query", "Mutation")) {
    return [
      "@Run takes the name of a Query or Mutation.",
      "Declare it as a statement of its own, and pass its name. For a button on each row, use @Stage(handle, args).",
    ];
  }
  if ((name === "Set" || name === "Reset") && (!target.startsWith("$") || (name === "Set" && args.length !== 2))) {
    return [`@${name} changes nothing here.`, "Write @Set($name, value) or @Reset($name)."];
  }
  const address =
    name === "OpenUrl" && args[0]?.every((shape) => shape.kind === "value" && shape.fixed)
      ? literalOf(args[0])
      : undefined;
  if (address !== undefined && !/^(https?:\/\/|mailto:)/i.test(String(address)))
    return [`@OpenUrl cannot open "${address}".`, "A link is http, https or mailto."];
  return undefined;
}

/** A name as far as it is known: all of it, or how it starts. */
type Name = { start: string; whole: boolean };
const mayMatch = (a: Name, b: Name): boolean =>
  a.whole && b.whole
    ? a.start === b.start
    : (!a.whole && b.start.startsWith(a.start)) || (!b.whole && a.start.startsWith(b.start));

function namesOf(mount: Element): Name[] {
  return (mount.props.name ?? []).map((shape) => {
    const whole = literalOf([shape]);
    const [first] = shape.kind === "value" ? (shape.written ?? []) : [];
    return whole === undefined ? { start: String(first ?? ""), whole: false } : { start: String(whole), whole: true };
  });
}

function checkMounts({ trace, canvases, reportOn }: Screen): void {
  const placed = new Set<Element>();
  for (const { element, markup } of canvases) {
    const refuse = (message: string, hint: string) => reportOn(element)("dead_control", message, hint);
    const mounts = elementsIn(element.props.mounts).map((mount) => ({ mount, names: namesOf(mount) }));
    const slots = markup.tags.flatMap(({ attributes: { "data-openui-mount": name }, inLoop }) => {
      const [start = "", rest] = name?.split(BOUND_VALUE) ?? [];
      return name === undefined ? [] : [{ start, whole: rest === undefined, inLoop }];
    });

    for (const slot of slots) {
      if (!mounts.some(({ names }) => names.some((name) => mayMatch(name, slot)))) {
        refuse(
          `The slot "${slot.start}" has no mount.`,
          `Pass HtmlMount("${slot.start}", […]) in the third argument of Html, or remove the slot.`,
        );
      } else if (slot.whole && slot.inLoop) {
        refuse(
          `The slot "${slot.start}" is repeated by #each, and only its first copy would be filled.`,
          `Name it after the row, as '${slot.start}-{{id}}', and make a mount for each row with @Each.`,
        );
      }
    }
    for (const { mount, names } of mounts) {
      placed.add(mount);
      if (!names.some((name) => slots.some((slot) => mayMatch(name, slot)))) {
        refuse(
          `The mount "${names[0]?.start}" has no slot, so it would be invisible.`,
          `Put <div data-openui-mount='${names[0]?.start}'></div> in the template.`,
        );
      }
    }
    if (element.canvases.some(({ template }) => /data-openui-mount=["']?[^"'>]*\{\{\s*@index/.test(template))) {
      refuse(
        "A slot is named after its position, which no mount can know.",
        "Name it after the row's key, as 'row-{{id}}', and the mount \"row-\" + r.id.",
      );
    }
    if (markup.tags.some(({ name }) => name === "button"))
      refuse("A <button> in the template can do nothing.", "Mount a Button with HtmlMount.");
  }
  for (const mount of trace.elements) {
    if (
      mount.name === "HtmlMount" &&
      !placed.has(mount) &&
      !trace.problems.some(({ code }) => code === "unsafe_html")
    ) {
      reportOn(mount)(
        "dead_control",
        "An HtmlMount outside the mounts of an Html would be invisible.",
        "Pass it in the third argument of Html.",
      );
    }
  }
}
