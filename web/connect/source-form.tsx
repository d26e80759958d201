import { useMutation } from "@tanstack/react-query";
import { type ReactElement, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { CatalogueEntry } from "../../src/contract/remote.ts";
import { type ConnectRequest, Slug, type Source } from "../../src/contract/source.ts";
import { connectPath } from "../address.ts";
import { call, problemOf } from "../api.ts";
import { description, unquoted } from "../intake/intake.ts";
import { upload } from "../intake/upload.ts";
import { pageOf } from "../intake/use-import.ts";
import { useWritable } from "../intake/use-writable.tsx";
import { refresh, useVerb } from "../queries.ts";
import { isSignedOut } from "../remote/reconnect.tsx";
import { useStore } from "../store.ts";
import { Icon } from "../ui/icon.tsx";
import { ErrorNote, Note } from "../ui/states.tsx";
import { Field } from "./field.tsx";

const wantsToken = (error: Error | null): boolean => ["auth_expired", "no_credential"].includes(problemOf(error).code);

/** A database that answered, and an API that was given its token, need no signing in. */
async function nextPage(source: Source): Promise<string> {
  if (!source.remote || isSignedOut(source)) return pageOf(source);
  const { auth, baseUrl, credential } = await call("profile.show", { slug: source.slug });
  return connectPath(source.slug, auth && (!baseUrl || credential === "none") ? "signin" : "tables");
}

function chooseFile(): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => description.set(input.files?.[0] ?? null);
  input.click();
}

/** An address may hold a password, so nothing that is typed here goes into the page's own. */
export function SourceForm({ entry }: { entry?: CatalogueEntry }): ReactElement {
  const offered = useStore(description);
  const file = entry ? null : offered;
  const [values, setValues] = useState({ path: "", name: "", token: "", baseUrl: "" });
  const [asksToken, setAsksToken] = useState(false);
  const taken = useVerb("sources", {}).data?.sources.find(({ slug }) => slug === values.name);
  const uploaded = useRef(new WeakMap<File, string>()).current;
  const [left] = useState(() => new AbortController());
  useEffect(
    () => () => {
      left.abort();
      description.set(null);
    },
    [left],
  );

  const ownServer = entry?.description.startsWith("/");
  const isDatabase = !file && /^\s*postgres(ql)?:/i.test(values.path);
  const [writable, writableChoice] = useWritable(values.name, isDatabase);

  async function target(): Promise<ConnectRequest> {
    if (entry) return { catalogue: entry.id };
    if (!file) return { path: unquoted(values.path) };
    const id = uploaded.get(file) ?? (await upload(file, () => undefined, left.signal));
    uploaded.set(file, id);
    return { uploads: [id] };
  }
  const connect = useMutation({
    gcTime: 0,
    async mutationFn(given: typeof values) {
      const [name, token, baseUrl] = [given.name, given.token, given.baseUrl].map((text) => text.trim() || undefined);
      const { source } = await call("connect", { ...(await target()), name, token, baseUrl, writable });
      await refresh("sources");
      // A missing base URL is asked for next.
      const warnings = source.warnings?.filter(({ code }) => code !== "no_base_url");
      return { page: await nextPage(source), state: { warnings } };
    },
    onSuccess: ({ page, state }) => left.signal.aborted || navigate(page, { state }),
    onError: (error) => wantsToken(error) && setAsksToken(true),
  });

  /** A token was given for one address, and never goes to the next. */
  function retarget(path: string): void {
    setValues({ ...values, path, token: "" });
    setAsksToken(false);
    connect.reset();
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: another file is another description
  useEffect(() => retarget(values.path), [file]);
  const bound = (name: keyof typeof values) => ({
    value: values[name],
    onValue: (value: string) => setValues({ ...values, [name]: value }),
  });

  const badName = values.name ? Slug.safeParse(values.name).error?.issues[0]?.message : undefined;
  return (
    <form
      className="stack"
      aria-label="Source"
      onSubmit={(event) => {
        event.preventDefault();
        if (!connect.isPending && !badName) connect.mutate(values);
      }}
    >
      {file && (
        <div className="field">
          File
          <div className="chosen-file">
            <span className="clip">{file.name}</span>
            <button
              type="button"
              className="button quiet compact"
              aria-label="Remove the file"
              onClick={() => description.set(null)}
            >
              <Icon name="close" />
            </button>
          </div>
        </div>
      )}
      {!entry && !file && (
        <Field
          label="Address or path"
          hint="An OpenAPI or Swagger description, a GraphQL endpoint, a HAR capture, a JSON or CSV URL, or postgres://user@host/database."
          required
          autoFocus
          placeholder="https://example.com/openapi.json"
          value={values.path}
          onValue={retarget}
        />
      )}
      {ownServer && (
        <Field
          label={`Your ${entry?.title} server`}
          hint="The address that you open it at."
          type="url"
          required
          autoFocus
          placeholder="https://example.com"
          {...bound("baseUrl")}
        />
      )}
      {asksToken && (
        <Field
          label={isDatabase ? "Password" : "Token"}
          hint="It is kept on this machine, and is sent only to this source."
          type="password"
          required
          autoFocus
          {...bound("token")}
        />
      )}
      <Field
        key={file?.name}
        label="Name"
        hint={
          badName ??
          (taken && !connect.isPending
            ? `${taken.slug} is already connected, to ${taken.location}. Choose another name to keep both.`
            : "Lower-case letters and digits. SQL names a table as name.table.")
        }
        aria-invalid={!!badName}
        autoFocus={!!file || (entry && !ownServer)}
        placeholder={entry?.id ?? "Optional"}
        {...bound("name")}
      />
      {writableChoice}
      {wantsToken(connect.error) && !connect.variables?.token ? (
        <Note tone="warn" title={problemOf(connect.error).message} />
      ) : (
        <ErrorNote error={connect.error} />
      )}
      <div className="cluster">
        <button type="submit" className="button primary" aria-busy={connect.isPending}>
          Connect
        </button>
        {entry ? (
          <Link href="/connect" className="button quiet">
            Back
          </Link>
        ) : (
          <button type="button" className="button quiet" onClick={chooseFile}>
            <Icon name="upload" /> Choose a file
          </button>
        )}
      </div>
      {entry && !ownServer && (
        <p className="small">This fetches its description from {new URL(entry.description).host}.</p>
      )}
    </form>
  );
}
