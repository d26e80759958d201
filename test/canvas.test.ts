import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { openShop, wordsOn } from "./surface-support.ts";

/** A server on loopback that stands for the outside world, and records what reaches it. */
async function outside() {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

const RUN = "window.ran=true";
const csvOf = (values: string[]): string =>
  `id,v\n${values.map((value, id) => `${id},"${value.replaceAll('"', '""')}"\n`).join("")}`;
const ROWS = 'q = Query("sql", {sql: "SELECT id, v FROM shop.orders"}, {rows: []})';

const hostileMarkup = (url: string): string[] => [
  `<script>${RUN}</script><script src="${url}/script"></script>`,
  `<img src="${url}/img" onerror="${RUN}"><img srcset="${url}/srcset 1x"><img src="/probe">`,
  `<svg onload="${RUN}"><image href="${url}/image"/><use href="${url}/use#a"/><filter><feImage href="${url}/fe"/></filter></svg>`,
  `<svg><rect width="9" height="9" mask="url(${url}/mask)" fill="url(${url}/fill#a)"/></svg>`,
  `<svg><a><set attributeName="href" to="javascript:${RUN}"/><text y="20" class="press">svg</text></a></svg>`,
  `<iframe src="${url}/frame"></iframe><iframe srcdoc="<script>parent.ran=true</script>"></iframe>`,
  `<object data="${url}/object"></object><embed src="${url}/embed"><video src="${url}/video" poster="${url}/poster"></video>`,
  `<link rel="stylesheet" href="${url}/link"><meta http-equiv="refresh" content="0;url=${url}/meta"><base href="${url}">`,
  `<form action="${url}/form"><input type="image" src="${url}/input"><button class="press">send</button></form>`,
  `<a class="press" href="javascript:${RUN}" ping="${url}/ping">link</a><b class="press" onclick="${RUN}">bold</b>`,
  `<table background="${url}/background"><tr><td style="background:url(${url}/inline)">cell</td></tr></table>`,
  `<style>@import "${url}/import"; @font-face{font-family:f;src:url(${url}/font)} b{font-family:f;background:URL( '${url}/css')}</style>`,
  `<style>a{background:\\75 r\\l(${url}/escaped)} table{--u:image-set("${url}/set" 1x);background:var(--u)} p{background:url(/probe)}</style>`,
  `<math><mtext><table><mglyph><style><img src="${url}/mutated" onerror="${RUN}"></style></mglyph></table></mtext></math>`,
];

// Without the CSP, the sanitiser is shown to hold by itself.
test.each([false, true])("hostile markup runs no script and makes no request (CSP bypassed: %s)", async (bypassCSP) => {
  const world = await outside();
  const { page, stage, showUnchecked } = await openShop(undefined, { bypassCSP });
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await showUnchecked(`root = Html(${JSON.stringify(`<p>Start</p>${hostileMarkup(world.url).join("")}<p>End</p>`)})`);
  await stage.getByText("End", { exact: true }).waitFor();

  const pressable = await stage.locator(".press").all();
  expect(pressable).toHaveLength(4);
  for (const element of pressable) await element.click();
  await page.screenshot();

  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(await stage.locator("script, iframe, object, embed, form, input, video, link, meta, base").count()).toBe(0);
  expect(asked.filter((url) => url.startsWith(world.url) || url.endsWith("/probe"))).toEqual([]);
  expect(world.requests).toEqual([]);
});

test("hostile row values stay text, in the canvas and in components", async () => {
  const world = await outside();
  const values = [
    ...hostileMarkup(world.url),
    `javascript:${RUN}`,
    `' onmouseover='${RUN}`,
    `1px;background:url(${world.url}/style)`,
    "{{id}}",
  ];
  const { page, stage, show } = await openShop(csvOf(values), { bypassCSP: true });
  await show(`root = Stack([page, Table([Col("V", q.rows.v)]), HorizontalBarChart(q.rows.v, [Series("Id", q.rows.id)])])
page = Html("{{#each rows}}<p title='{{v}}'><a href='{{v}}'>{{v}}</a></p>{{/each}}", {rows: q.rows})
${ROWS}`);

  await expect.poll(() => stage.locator(".sf-page p").allTextContents()).toEqual(values);
  expect(await stage.locator("a[href], img, script, iframe, [onmouseover]").count()).toBe(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(world.requests).toEqual([]);
});

test("JSON in a row cannot pass for a component", async () => {
  const { home, page, show } = await openShop();
  const forged = { type: "element", typeName: "Button", props: { label: "Forged" }, partial: false };
  await home.run("connect", home.file("notes.json", JSON.stringify([{ id: 1, v: [forged] }])), "--name", "feed");
  await show(`root = Table([Col("V", q.rows.v)])\nq = Query("feed_notes", {}, {rows: []})`);
  await expect.poll(() => wordsOn(page)).toContain("typeName");
  expect(await page.locator(".sf-stage .sf-button").count()).toBe(0);
});

test("canvas CSS can neither restyle nor cover the host's chrome", async () => {
  const { page, stage, chrome, showUnchecked } = await openShop();
  const cover = "position:fixed!important;inset:-100vh -100vw!important;z-index:2147483647;background:red";
  const template = `<style>:host, body, .cover, ::backdrop {${cover};contain:none!important;container-type:normal}
    :root, * {--muted:red;--text:red} .sf-chrome, .sf-bar {display:none!important}</style>
    <button popovertarget="over" commandfor="modal" command="show-modal">Open</button>
    <div id="over" popover class="cover"></div><dialog id="modal" open class="cover"></dialog><div class="cover">{{n}}</div>`;
  await showUnchecked(`root = Html(${JSON.stringify(template)}, {n: q.total})\n${ROWS.replace("id, v", "id")}`);
  await expect.poll(() => chrome.innerText()).toContain("from shop");
  await stage.locator("button").evaluate((button) => button.click());

  const uncovered = await chrome.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [0.01, 0.5, 0.99].map((share) =>
      element.contains(document.elementFromPoint(left + width * share, top + height * share)),
    );
  });
  expect(uncovered).toEqual([true, true, true]);
  expect(await chrome.locator("time").evaluate((time) => getComputedStyle(time).color)).not.toBe("rgb(255, 0, 0)");
  await page.getByRole("button", { name: "Details" }).click();
});

test("a link shows its whole address and opens only when the person agrees", async () => {
  const world = await outside();
  const address = `${world.url}/order?id=7&note=a%20b`;
  const { page, stage, show } = await openShop(csvOf([address]));
  await show(`root = Stack([Html("<a href='{{v}}'>Receipt</a>", {v: q.rows[0].v}), Button("Visit", Action([@OpenUrl(q.rows[0].v)]))])
${ROWS}`);
  const dialog = page.getByRole("dialog", { name: "Open this link?" });

  await stage.getByRole("link", { name: "Receipt" }).press("Enter");
  expect(await dialog.innerText()).toContain(address);
  await page.keyboard.press("Escape");
  await stage.getByRole("button", { name: "Visit" }).click();
  expect(await dialog.innerText()).toContain(address);
  expect(world.requests).toEqual([]);

  await dialog.getByRole("link", { name: "Open link" }).click();
  await expect.poll(() => world.requests).toContain("/order?id=7&note=a%20b");
});

test("page selectors, container queries, SVG and a mount for each row all work, within the CSP", async () => {
  const { page, stage, show } = await openShop();
  await page.addInitScript(() => {
    window.violations = [];
    document.addEventListener("securitypolicyviolation", (event) => window.violations.push(event.blockedURI));
  });
  await show(`$picked = "nothing"
root = Html("<style>:root{--ink:rgb(1,2,3)} html body > h1{color:var(--ink)} @container (300px<width){body h1{font-size:31px}}</style><h1>Picked {{picked}}</h1><details><summary>More</summary>Text</details>{{#each rows}}<svg height='8'><rect height='8' width='{{amount}}'/></svg><div data-openui-mount='row-{{id}}'></div>{{/each}}", {picked: $picked, rows: q.rows}, @Each(q.rows, "r", HtmlMount("row-" + r.id, [Button("Pick " + r.item, Action([@Set($picked, r.item + " of " + q.total)]))])))
q = Query("shop_orders", {}, {rows: []})`);

  await stage.getByText("More").click();
  await stage.getByRole("button", { name: "Pick Rope" }).click();
  const heading = stage.getByRole("heading", { name: "Picked Rope of 3" });
  const style = await heading.evaluate((h1) => [getComputedStyle(h1).color, getComputedStyle(h1).fontSize]);
  expect(style).toEqual(["rgb(1, 2, 3)", "31px"]);
  expect(await stage.locator("rect").evaluateAll((all) => all.map((rect) => rect.getBBox().width))).toEqual([
    120, 35, 48,
  ]);
  expect(await stage.locator("details[open]").count()).toBe(1);
  expect(await page.evaluate(() => [document.activeElement.textContent, window.violations])).toEqual(["Pick Rope", []]);
});
