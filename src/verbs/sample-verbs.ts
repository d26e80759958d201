import { readFileSync } from "node:fs";
import { mapOk } from "../contract/outcome.ts";
import type { Source } from "../contract/source.ts";
import { packageFile } from "../workspace/package-files.ts";
import { connectWatchlist } from "./sample-watchlist.ts";
import type { Verbs } from "./verb.ts";

const CREDITS = {
  faa: "US airports, from Data.gov, and the FAA Wildlife Strike Database. US government works, as packaged by vega-datasets.",
  bts: "Flights on each US route in 2008, from the Bureau of Transportation Statistics. A US government work, as packaged by vega-datasets.",
};

export const sampleVerbs: Verbs<"samples"> = {
  samples: {
    summary: "Connect the aviation samples, and make a first screen of them",
    object: "source",
    action: "connect",
    grant: "person",
    mode: "human",
    receipt: () => "samples",
    command: { usage: "samples" },
    async run(rooms, _, context) {
      const { sources, compose } = rooms;
      const connected: Source[] = [];
      let lang = readFileSync(packageFile("samples/first-screen.openui"), "utf8");
      for (const [folder, credit] of Object.entries(CREDITS)) {
        // A source of the person's own may have the name: the sample then takes a free one.
        const earlier = sources.list().find((source) => source.credit === credit);
        const source = await sources.connect(
          { path: packageFile("samples", folder), name: earlier?.slug, credit },
          context.onProgress,
        );
        if (!source.ok) return source;
        connected.push(source.value);
        lang = lang.replaceAll(` ${folder}.`, ` ${source.value.slug}.`);
      }
      const watchlist = await connectWatchlist(rooms);
      if (!watchlist.ok) return watchlist;
      connected.push(watchlist.value);
      lang = lang.replace(/watchlist(?=[._]watched)/g, watchlist.value.slug);
      return mapOk(await compose(context, { title: "US flights by state", lang }), (composed) => ({
        sources: connected,
        ...composed,
      }));
    },
  },
};
