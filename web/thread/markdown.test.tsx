import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./markdown.tsx";

const html = (text: string) =>
  renderToStaticMarkup(<Markdown text={text} />).replace(/^<div class="prose">|<\/div>$/g, "");

test("prose keeps its emphasis, code, lists and tables", () => {
  expect(html("**Texas** leads on `n`")).toBe("<p><strong>Texas</strong> leads on <code>n</code></p>");
  expect(html("3. a\n4. b")).toBe('<ol start="3"><li>a</li><li>b</li></ol>');
  expect(html("| a |\n| - |\n| 1 |")).toContain("<tbody><tr><td>1</td></tr></tbody>");
});

test("names and figures that look like Markdown stay as written", () => {
  expect(html("cost_total_usd is ~5 or ~7, R&D < 2 * 3")).toBe("<p>cost_total_usd is ~5 or ~7, R&amp;D &lt; 2 * 3</p>");
});

test("markup stays text, and an image is only its description", () => {
  expect(html("a <b>bold</b> claim")).toBe("<p>a &lt;b&gt;bold&lt;/b&gt; claim</p>");
  expect(html("![a chart](https://example.test/chart.png)")).toBe("<p>a chart</p>");
});

test("a link shows where it leads, and only web and mail links are links", () => {
  expect(html("[the report](https://example.test/r)")).toMatch(
    /the report \(<a [^>]+>https:\/\/example.test\/r<\/a>\)/,
  );
  expect(html("[the file](file:///report.csv)")).toBe("<p>the file</p>");
});
