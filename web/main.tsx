import "./surface/jitless.ts";
import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "./queries.ts";
import { signInFromLink } from "./shell/sign-in.ts";
import { Workspace } from "./shell/workspace.tsx";
import { applyTheme } from "./theme.ts";

applyTheme();
// A link pasted over an open page changes only the fragment, and loads nothing.
addEventListener("hashchange", signInFromLink);

void signInFromLink().then(() =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <Workspace />
    </QueryClientProvider>,
  ),
);
