import type { ReactElement } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { connectPath, useQueryString } from "../address.ts";
import { isSignedOut } from "../remote/reconnect.tsx";
import { SignInForm } from "../remote/sign-in-form.tsx";
import { Guide, type StepProps } from "./guide.tsx";

export function SignInStep({ source, setup }: StepProps): ReactElement {
  const { slug, remote, location } = source;
  const changing = useQueryString().has("change");
  const next = changing ? `/sources/${slug}` : connectPath(slug, "tables");
  const signedIn = setup.credential !== "none" && !isSignedOut(source);
  const skip = signedIn ? "Keep the current sign-in" : "Skip, it is public";
  return (
    <Guide slug={slug} step="signin" title={`Sign in to ${remote?.title}`} detail={setup.baseUrl ?? location}>
      <SignInForm setup={setup} onDone={() => navigate(next)}>
        {setup.auth?.type !== "none" && (
          <Link href={next} className="button quiet">
            {changing ? "Cancel" : skip}
          </Link>
        )}
      </SignInForm>
    </Guide>
  );
}
