import type { AuthScheme, Credential } from "../../src/contract/profile.ts";

export type Field = { name: keyof Credential; label: string; secret?: boolean; optional?: boolean };

/** A database has no scheme, and takes a password. */
type Scheme = AuthScheme | undefined;

/** The person signs in on the provider's own page. */
export const visitsProvider = (scheme: Scheme): boolean => scheme?.type === "oauth2" && scheme.flow === "code";

export function schemeWords(scheme: Scheme): string {
  switch (scheme?.type) {
    case undefined:
      return "Password";
    case "none":
      return "No sign-in";
    case "bearer":
      return "Bearer token";
    case "basic":
      return "User name and password";
    case "header":
      return `Key in the ${scheme.name} header${scheme.prefix ? `, after “${scheme.prefix}”` : ""}`;
    case "query":
      return `Key in the ${scheme.name} parameter`;
    case "oauth2":
      return scheme.flow === "code" ? "OAuth, on the provider's page" : "OAuth client credentials";
  }
}

export function fieldsOf(scheme: Scheme): Field[] {
  switch (scheme?.type) {
    case undefined:
      return [{ name: "password", label: "Password", secret: true }];
    case "none":
      return [];
    case "bearer":
    case "header":
    case "query":
      return [{ name: "token", label: "Token", secret: true }];
    case "basic":
      // Some services take a key as the user name, with no password.
      return [
        { name: "username", label: "User name" },
        { name: "password", label: "Password", secret: true, optional: true },
      ];
    case "oauth2":
      return [
        { name: "clientId", label: "Client ID" },
        { name: "clientSecret", label: "Client secret", secret: true, optional: scheme.flow === "code" },
      ];
  }
}

/** The scheme in force, the others declared, and the two that descriptions most often leave out. */
export function schemesOf(auth: AuthScheme, others: AuthScheme[]): AuthScheme[] {
  const all: AuthScheme[] = [auth, ...others, { type: "bearer" }, { type: "basic" }];
  return all.filter((scheme, place) => all.findIndex((each) => schemeWords(each) === schemeWords(scheme)) === place);
}
