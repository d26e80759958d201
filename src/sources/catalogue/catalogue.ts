import type { CatalogueEntry } from "../../contract/remote.ts";
import calendar from "./calendar.json";
import coingecko from "./coingecko.json";
import gitea from "./gitea.json";
import github from "./github.json";
import gmail from "./gmail.json";
import linear from "./linear.json";
import slack from "./slack.json";
import stripe from "./stripe.json";

/** The services that can be connected by name. A test checks each against its schema, so no command pays for that. */
export const CATALOGUE = [
  github,
  gmail,
  calendar,
  stripe,
  slack,
  linear,
  gitea,
  coingecko,
] as readonly CatalogueEntry[];
