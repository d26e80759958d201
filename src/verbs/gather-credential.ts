import type { Input } from "../contract/api.ts";
import { fail, type Outcome, ok } from "../contract/outcome.ts";
import { Credential } from "../contract/profile.ts";
import { validate } from "../contract/validate.ts";
import { credentialsOf } from "../sources/remote/credentials.ts";
import { FIELD_NAMES, fieldsFor } from "../sources/remote/sign-in.ts";
import type { Rooms, StandardInput } from "./verb.ts";

const PIPE_HINT = `Pipe in the secret alone, or a JSON object with some of: ${Object.keys(Credential.shape).join(", ")}.`;

/** `field` is what a bare secret stands for. */
function parsePiped(text: string, field: keyof Credential): Outcome<Credential> {
  // A password may begin or end with a space.
  if (!text.trimStart().startsWith("{")) return ok({ [field]: text.replace(/[\r\n]+$/, "") });
  try {
    return validate(Credential, JSON.parse(text), "bad_input", PIPE_HINT);
  } catch {
    // The parser's own message would quote the secret.
    return fail("bad_input", "Standard input starts like JSON, but is not.", PIPE_HINT);
  }
}

/** Other users can read a command line, and shells keep them, so secrets come by prompt or by pipe. */
export async function gatherCredential(
  { sources, workspace }: Rooms,
  input: Input<"signin">,
  stdin: StandardInput,
): Promise<Outcome<Credential>> {
  const setup = sources.remote.setup(input.slug);
  if (!setup.ok) return setup;
  const { auth, problem, steps } = setup.value;
  if (problem || input.tokenEnv) return ok({});
  if ("read" in stdin) {
    const field = input.clientId ? "clientSecret" : input.username || !auth ? "password" : "token";
    return parsePiped(await stdin.read(), field);
  }

  const stored = credentialsOf(workspace, input.slug).stored();
  if (!stored.ok) return stored;
  if (auth?.type === "oauth2" && auth.flow === "code" && stored.value?.clientId && !input.clientId) return ok({});
  for (const [i, { text, link }] of steps.entries()) stdin.tell(`${i + 1}. ${text}${link ? `\n   ${link}` : ""}`);
  const entered: Credential = {};
  for (const field of fieldsFor(auth).filter((each) => !input[each])) {
    const hidden = field !== "username" && field !== "clientId";
    const answer = await stdin.ask(`Enter the ${FIELD_NAMES[field]}${hidden ? " (not shown)" : ""}: `, { hidden });
    if (answer === undefined) return fail("interrupted", "Nothing was changed.", "Run it again to sign in.");
    entered[field] = answer;
  }
  return ok(entered);
}
