import type { StoredCredential } from "../../remote/credentials.ts";

/** Blanking a placeholder password such as `x` would only garble the text. */
const SHORTEST = 4;

export type Redactor = { learn(...secrets: (string | undefined)[]): void; redact(text: string): string };

/** A token may be `user:password`, and some APIs take their key as the user name, beside a placeholder. */
export function secretsOf({ token, username, password = "", clientSecret, refreshToken }: StoredCredential = {}) {
  const key = !token && password.length < SHORTEST ? username : undefined;
  return [token, ...(token?.split(/:(.*)/s, 2) ?? []), key, password, clientSecret, refreshToken];
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const base64 = bytes.toString("base64");
  return [bytes.toString(), base64, base64.replace(/=+$/, ""), bytes.toString("base64url")].flatMap((form) => [
    form,
    encodeURIComponent(form),
    new URLSearchParams({ "": form }).toString().slice(1),
    JSON.stringify(form).slice(1, -1),
  ]);
}

/** Blanks secrets by their value, wherever a server or a library has quoted them. */
export function redactor(): Redactor {
  // Longest first, so that a secret inside another leaves none of the other behind.
  let forms: string[] = [];
  return {
    learn(...secrets) {
      const learnt = secrets.flatMap((secret = "") => (secret.length < SHORTEST ? [] : formsOf(secret)));
      forms = [...new Set([...forms, ...learnt])].sort((a, b) => b.length - a.length);
    },
    redact: (text) => forms.reduce((rest, form) => rest.replaceAll(form, "[secret]"), text),
  };
}
