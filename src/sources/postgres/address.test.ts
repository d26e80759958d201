import { expect, test } from "vitest";
import { locationOf, parseUrl } from "./address.ts";

test.each([
  ["postgres://ada@db.example", { host: "db.example", port: 5432, database: "ada", sslmode: "prefer" }, undefined],
  [
    "postgresql://ada:a@b%2F@[::1]:6543/my%20shop?ssl=true",
    { host: "::1", database: "my shop", sslmode: "verify-full" },
    "a@b/",
  ],
  ["postgres://db.example/shop?user=ada@corp&password=a+b", { user: "ada@corp" }, "a+b"],
  ["postgres://ada@%2Fsrv%2Fsockets/shop", { host: "/srv/sockets" }, undefined],
])("%s is read as libpq reads it, and its location leads to the same place", (url, address, password) => {
  const { value } = parseUrl(url);
  expect(value).toMatchObject({ address, password, ignored: [] });
  const { sslmode, ...place } = value.address;
  expect(parseUrl(locationOf(value.address)).value).toMatchObject({ address: place, password: undefined });
});

test.each([
  "postgres://ada:hunter2#x@db.example/shop",
  "postgres://ada:12/hunter2@db.example/shop",
  "postgres://ada:12?hunter2@db.example/shop",
  "postgres://ada:x@y/hunter2@db.example/shop",
  "postgres://ada:x@y?hunter2@db.example/shop",
  "postgres://ada:hunter2%@db.example/shop",
  "postgres://ada:hunter2@/shop",
  "postgres://:hunter2@db.example/shop",
  "postgres://ada:hunter2@db.example/shop?port=x",
])("%s is refused without being repeated", (url) => {
  const { problem } = parseUrl(url);
  expect(problem.code).toBe("bad_input");
  expect(JSON.stringify(problem)).not.toContain("hunter2");
});
