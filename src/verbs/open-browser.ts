/** Whoever calls this also prints a link, so a machine with no browser is no fault. */
export async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  await open(url).then(
    (child) => child.on("error", () => {}),
    () => {},
  );
}
