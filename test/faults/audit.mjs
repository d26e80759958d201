const APPROVED = "stage:ok( approve:conflict)* approve:ok";
const LOOKS = "( verify:unconfirmed)*";
const LOST = `${APPROVED} execute:outcome_unknown${LOOKS}`;
const DONE = `(${APPROVED} execute:ok|${LOST} settle:ok)${LOOKS}`;

/** The receipts that lead to each state, in order. Nothing may end as `executing`. */
const STORIES = {
  staged: "stage:ok( approve:conflict)*",
  rejected: "stage:ok( approve:conflict)* reject:ok",
  expired: "stage:ok( approve:conflict)* expire:ok",
  failed: `${APPROVED} execute:failed|${LOST} settle:failed`,
  outcome_unknown: LOST,
  executed: DONE,
  verified: `(${DONE}|${LOST}) verify:ok`,
};

/** Whether each state says that the write took effect. */
const APPLIED = { staged: false, rejected: false, expired: false, failed: false, executed: true, verified: true };

export const CHECKS = {
  duplicate: "Duplicates",
  unapproved: "Unapproved or altered writes",
  lost: "Lost or stuck approvals",
  contradiction: "States that contradict the API",
  story: "Receipts that contradict their state",
  scene: "Scenes that ended otherwise than they must",
  missed: "Steps that no kill reached",
};

const isAsApproved = ({ method, url, headers, body }, payload) =>
  method === payload.method &&
  url === payload.url &&
  (body === undefined || body === (payload.body ?? "")) &&
  Object.entries(payload.headers).every(([name, value]) => headers[name] === value);

/** Sets what the API saw and the person did against what the home holds. Gives a `{check, mark, what}` for each fault. */
export function audit(product, { arrivals, acknowledged, approved }) {
  const faults = [];
  const fault = (check, mark, what) => faults.push({ check, mark, what });
  const [keys, effects] = [new Set(), new Set()];
  const applied = new Set(arrivals.filter((each) => each.applied).map(({ key }) => key));

  for (const arrival of arrivals) {
    const { key, mark } = arrival;
    if (keys.has(key)) fault("duplicate", mark, `${key} arrived again`);
    else if (arrival.applied && effects.has(mark)) fault("duplicate", mark, `${key} repeats another's effect`);
    keys.add(key);
    if (arrival.applied) effects.add(mark);

    if (!approved.has(key)) fault("unapproved", mark, `nobody approved ${key}`);
    else if (!arrival.hadReceipt) fault("unapproved", mark, `${key} arrived before its approve receipt`);
    else if (!isAsApproved(arrival, approved.get(key))) fault("unapproved", mark, `${key} is not what was approved`);
  }

  for (const [id, mark] of acknowledged) if (!product.stored(id)) fault("lost", mark, `${id} is gone`);

  for (const { id, state, receipt, args } of product.approvals()) {
    const { mark } = args;
    if (state === "executing") fault("lost", mark, `${id} is still executing`);
    if (APPLIED[state] === !applied.has(id))
      fault("contradiction", mark, `${id} is ${state}, but was ${applied.has(id) ? "" : "not "}applied`);
    const receipts = product.receipts(id);
    const story = receipts.map(({ action, outcome }) => `${action}:${outcome}`).join(" ");
    if (!new RegExp(`^(${STORIES[state]})$`).test(story) || receipts.at(-1).id !== receipt)
      fault("story", mark, `${id} is ${state} after ${story}`);
  }
  return faults;
}
