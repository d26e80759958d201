import { rootOf, wordsOf } from "./words.ts";

/** What people say, then what software tends to call it. With no colon, each word stands for the others. */
const NOUNS = `
  person, user, member
  who, whom, everyone, everybody, somebody, someone: user, member, collaborator, permission
  me, my, mine, myself: authenticated, me
  logged in, signed in: authenticated, user, profile
  profile, bio, account: user, profile
  colleague, coworker, teammate, staff, employee, worker: member, user, collaborator, employee
  client, customer, buyer, shopper, payer
  vendor, supplier, seller, merchant
  company, business, firm, organization, workspace
  group, team, department
  guest, attendee, participant, invitee
  access, permission: permission, role, collaborator, delegate
  password, credential: secret, token, key
  mail, email, inbox, mailbox, letter, spam: message
  chat, dm, text: message, conversation
  conversation, thread, discussion: conversation, thread, discussion, comment
  room, channel: channel, conversation, room
  note, remark, feedback, say, said, reply: comment, note, message
  unsent, unfinished, never sent, not sent, don't send, without sending: draft
  attached: attachment
  alert, notification, warning, vulnerability
  mention, ping, notified: notification
  out of office, away, holiday, time off, on leave, auto reply, autoresponder: vacation, absence
  folder, label, tag, category
  rule, filter, policy
  automatically, whenever: rule, filter, auto
  favorite, favourite, bookmark, star
  emoji, thumbs up: reaction
  meeting, appointment, agenda, booking: event, meeting
  happen: event, activity, history
  free, busy: availability
  deadline: due
  bug, ticket, problem, defect, todo: issue, ticket
  todo, chore: task
  project: repository
  snippet, paste: gist
  where, used, mentioned: search
  for later, finish later: draft
  branch: ref, reference
  pr, merge request: pull
  version: release, revision
  build, pipeline, ci: run, workflow, job
  approve, approval, look over, sign off: review
  difference, diff: compare
  history, log, activity, timeline
  output: log
  document, file: document, file, content
  change, edit: history, revision, commit
  picture, photo, image, avatar
  song, track
  setting, preference, configuration, option
  statistic, metric, analytics, insight
  visit, visitor: view, traffic
  hook, webhook
  transaction: payment, charge
  receipt, statement: invoice, charge
  earn, earnings, takings, turnover: balance, payment, charge
  money, funds, cash: balance, amount, payout
  pay, paid, payment, sale, purchase, revenue, income, spend: payment, charge, order
  bill, invoice
  unpaid, overdue, owe: invoice, due
  money back, reimburse, pay back, repay: refund
  chargeback, complaint, contest: dispute
  withdraw, withdrawal, deposit, cash out: payout, transfer
  subscriber, membership, recurring, plan: subscription
  discount, coupon, voucher, promo, promotion
  cost, price, rate
  sell, goods, merchandise, catalog, catalogue, stock: product, item, inventory
  estimate, quote, proposal
  delivery, shipping, shipment, postage
  vat: tax
  newest, most recent: latest
  next, future: upcoming
  copy, duplicate, clone, fork
  again, retry, redo: rerun, retry, resend`;

/** These hold only for the verb that opens an order: "email Kim" sends, and "that email" does not. */
const VERBS = `
  reply, respond, answer, write to, email, mail, message, forward, tell, notify: send, post
  ask: request
  give, grant, share, let: permission, collaborator, delegate
  invite: invitation
  assign, hand, delegate: assignee, assign
  follow, subscribe, watch
  ban, block, mute
  like: star, reaction
  cancel, stop, end, abort, call off, void, revoke
  undo, restore, recover, bring back, get back, undelete: restore, untrash, unarchive, undelete
  restart, continue, unpause: resume, rerun
  start, run, trigger, launch, kick off: start, run, trigger, dispatch
  bin, throw: trash
  turn on, switch on, activate: enable
  turn off, switch off, deactivate, pause: disable
  write off: uncollectible
  give up, concede: close
  finish, complete, resolve, close
  skip: next
  find, look for, look up: search
  mark, move, flag, star, archive, label, tag: modify`;

const entriesOf = (lines: string): { said: string[]; means: string[] }[] =>
  lines
    .trim()
    .split("\n")
    .flatMap((line) => {
      const [said = "", means = said] = line.split(":");
      return said.split(",").map((phrase) => ({ said: wordsOf(phrase).map(rootOf), means: wordsOf(means) }));
    });

let thesaurus: Record<"nouns" | "verbs", ReturnType<typeof entriesOf>> | undefined;

/** One word of a request, and the others that may stand for it. */
export type Sense = { word: string; synonyms: string[] };

/** Each distinct word with its synonyms. Those of a phrase go to its first word, in place of its words' own. */
export function sensesOf(words: string[], opensWithVerb: boolean): Sense[] {
  thesaurus ??= { nouns: entriesOf(NOUNS), verbs: entriesOf(VERBS) };
  const { nouns, verbs } = thesaurus;
  const roots = words.map(rootOf);
  let phraseEnd = 0;
  return words.flatMap((word, at) => {
    const entries = at < phraseEnd ? [] : at === 0 && opensWithVerb ? [...nouns, ...verbs] : nouns;
    const found = entries.filter(({ said }) => said.every((root, i) => root === roots[at + i]));
    const longest = Math.max(0, ...found.map(({ said }) => said.length));
    phraseEnd = Math.max(phraseEnd, at + longest);
    const synonyms = found.flatMap(({ said, means }) => (said.length === longest ? means : []));
    // People write "pay out" and "check in" where software has one word.
    if (words[at + 1]) synonyms.push(word + words[at + 1]);
    return words.indexOf(word) < at ? [] : { word, synonyms: synonyms.filter((each) => each !== word) };
  });
}
