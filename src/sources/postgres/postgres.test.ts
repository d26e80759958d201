import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../../test/support/free-port.ts";
import { testHome } from "../../../test/support/home.ts";
import { startPostgres } from "../../../test/support/postgres.ts";
import { toReply } from "../../contract/outcome.ts";
import { loadTable } from "../../mirror/load.ts";
import { decodeValue } from "../../mirror/sandbox/values.ts";
import { openWorkspace } from "../../workspace/workspace.ts";
import { credentialsOf } from "../remote/credentials.ts";
import { postgresKind } from "./kind.ts";

const READER = { user: "reader", password: "p@ss/wörd#1" };
const SHOP = `
  CREATE EXTENSION dblink; CREATE EXTENSION tablefunc; CREATE SEQUENCE tickets;
  CREATE TYPE status AS ENUM ('open', 'paid');
  CREATE TABLE orders (id int PRIMARY KEY, customer text, total numeric(10, 2), status status, placed date, extra json);
  INSERT INTO orders VALUES (3, NULL, NULL, 'open', NULL, NULL), (1, 'Émile', 19.99, 'paid', '2026-03-01', '{"a":1}'),
    (2, '100% Ada', 5, 'open', '2026-03-02', '[]'), (4, 'Bo', 120.5, 'paid', '2026-04-01', NULL);
  COMMENT ON TABLE orders IS 'One row a sale';
  CREATE VIEW paid AS SELECT id, total, 0.2 AS vat FROM orders WHERE status = 'paid';
  CREATE MATERIALIZED VIEW many AS SELECT n, md5(n::text) AS hash FROM generate_series(1, 40000) n; ANALYZE many;
  CREATE TABLE events (day date, n int) PARTITION BY RANGE (day);
  CREATE TABLE events_2026 PARTITION OF events FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
  INSERT INTO events VALUES ('2026-05-01', 1), ('2026-05-02', 2); ANALYZE events_2026;
  CREATE TABLE "OrderLines" ("Tag" text, tag text, "__proto__" text); INSERT INTO "OrderLines" VALUES ('A', 'a', 'p');
  CREATE TABLE sql (n int);
  CREATE SCHEMA archive; CREATE TABLE archive.orders (id int);
  CREATE DOMAIN price AS numeric(8, 2);
  CREATE TABLE kinds (big int8, money numeric(20, 2), wide numeric(20, 2), serial numeric(30), share numeric, nan float8,
    low float4, yes bool, day date, never date, wall timestamp, instant timestamptz, doc jsonb, grid int8[], states status[],
    docs jsonb[], flags bool[], id uuid, span interval, cost price, costs price[], bytes bytea);
  INSERT INTO kinds VALUES (9007199254740993, 1234567.89, 123456789012345678.91, 123456789012345678901234567890,
    1 / 3.0, 'NaN', '-Infinity', true, '2026-01-01', 'infinity', '2026-01-01 00:30:00.123456', '2026-01-01 00:30:00.5+01',
    '{"id": 9007199254740993}', '{{1,NULL},{3,9007199254740993}}', '{open}', ARRAY['{"a": "b\\"c"}'::jsonb], '{t,f}',
    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '1 day 2 hours', 2.5, '{2.5}', '\\xdead'), (DEFAULT, ${"DEFAULT, ".repeat(20)}DEFAULT);
  CREATE FUNCTION unhurried() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
    PERFORM set_config('statement_timeout', '0', false), pg_advisory_lock(7); RETURN 1; END $$;
  CREATE FUNCTION restock() RETURNS int LANGUAGE sql AS 'INSERT INTO sql VALUES (1) RETURNING n';
  GRANT USAGE ON SCHEMA archive TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA public, archive TO reader;
  CREATE TABLE salaries (name text, pay int); CREATE TABLE staff (id int PRIMARY KEY, name text, pin text);
  INSERT INTO staff VALUES (1, 'Ada', '1234'); GRANT SELECT (name) ON staff TO reader;
  CREATE TABLE tenants (id int); INSERT INTO tenants VALUES (1); ALTER TABLE tenants ENABLE ROW LEVEL SECURITY;
  ALTER ROLE reader SET DateStyle = 'German'; ALTER ROLE reader SET standard_conforming_strings = off`;

let server: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  server = await startPostgres({ tls: true });
  await server.admin(`CREATE ROLE reader LOGIN PASSWORD '${READER.password}'`);
  await server.admin("CREATE DATABASE shop");
  await server.admin(SHOP, "shop");
});
afterAll(() => server?.stop());

const readerUrl = () => server.url("shop", READER);
const running = async (): Promise<number> =>
  (await server.admin("SELECT 1 FROM pg_stat_activity WHERE application_name = 'snappy-os' AND state <> 'idle'"))
    .length;

/** The kind by itself, on a new home. */
function openKind(env = {}) {
  const place = testHome();
  const workspace = openWorkspace({ home: place.home, env, now: () => new Date("2026-03-01T23:30:00Z") }).value;
  onTestFinished(() => workspace.close());
  const folder = join(place.home, "connectors/shop");
  mkdirSync(folder, { recursive: true });
  const host = { slug: "shop", folder, workspace, credentials: credentialsOf(workspace, "shop"), reportAuth: vi.fn() };
  const connect = async (path: string, more = {}) => toReply(await postgresKind.connect(host, { path, ...more }, {}));

  function open() {
    const connection = postgresKind.open(host, {}).value;
    onTestFinished(() => connection.close());
    const table = (name: string) => connection.tables.find((it) => it.name === name);
    return {
      ...connection,
      table,
      sql: async (sql: string, params = {}, options = {}) =>
        toReply(await connection.read("sql", { sql, params }, { limit: 100, ...options })),
      select: async (name: string, args = {}, limit = 100) =>
        toReply(await table(name).inPlace.select(args, { limit })),
      /** Loads a snapshot as a sync does, and reads it back as the sandbox does. */
      async mirror(name: string, onProgress = () => {}) {
        const { incoming, done } = (await table(name).snapshot(new AbortController().signal)).value;
        const db = new Database(":memory:");
        const loaded = await loadTable(db, incoming, { reading: {}, maxColumns: 99, earlier: [], onProgress }).finally(
          done,
        );
        const stored = db.prepare(`SELECT * FROM ${loaded.staging}`).raw().safeIntegers().all();
        const decode = (row) => loaded.columns.map(({ name, type }, at) => [name, decodeValue(row[at], type)]);
        return { ...loaded, rows: stored.map((row) => Object.fromEntries(decode(row))) };
      },
    };
  }
  return { ...place, host, settings: workspace.settings, connect, open };
}

async function openShop(url = readerUrl()) {
  const kind = openKind();
  expect(await kind.connect(url)).toMatchObject({ ok: true });
  return { ...kind, ...kind.open() };
}

describe("connecting", () => {
  test("lists what the role may read, under names of our own", async () => {
    const shop = await openShop();
    expect(shop.tables.map(({ name }) => name).join(" ")).toBe(
      "events kinds many orders paid public_sql staff order_lines archive_orders",
    );
    expect(shop.table("orders")).toMatchObject({
      summary: "The table orders: One row a sale",
      key: ["id"],
      usual: false,
    });
    expect(shop.table("many").inPlace).toMatchObject({ rows: 40_000, view: true });
    expect(shop.table("events").inPlace).toMatchObject({ rows: 2, view: false });
    expect((await shop.select("staff")).rows).toEqual([{ name: "Ada" }]);
    expect(JSON.stringify((await shop.select("order_lines", { where: { tag_2: "a" } })).rows)).toBe(
      '[{"Tag":"A","tag_2":"a","__proto__":"p"}]',
    );
  });

  test("keeps the password with the secrets alone, or in its variable", async () => {
    const { connect, host, open } = openKind({ SHOP_PASSWORD: READER.password });
    const connected = await connect(`${readerUrl().replace("postgres:", "postgresql:")}?pgbouncer=true`);
    expect(connected).toMatchObject({
      location: `postgres://reader@127.0.0.1:${server.port}/shop`,
      warnings: [{ code: "ignored" }],
    });
    expect(host.credentials.stored().value).toEqual({ password: READER.password });
    expect(readFileSync(join(host.folder, "postgres.json"), "utf8")).not.toMatch(/p(@|%40)ss/);

    await connect(connected.location, { tokenEnv: "SHOP_PASSWORD" });
    expect(host.credentials.stored().value).toEqual({ env: "SHOP_PASSWORD" });
    expect((await open().select("orders")).total).toBe(4);
  });

  test("says why it failed, and leaves nothing behind", async () => {
    const { connect, host } = openKind();
    const at = `127.0.0.1:${server.port}`;
    for (const [url, code, message] of [
      [`postgres://reader:hunter2@127.0.0.1:${await freePort()}/shop`, "source_error", /connection was refused/],
      [`postgres://reader:hunter2@${at}/shop`, "auth_expired", /refused the password of reader/],
      [`postgres://reader@${at}/shop`, "no_credential", /asks for reader's password/],
      [server.url("Shop", READER), "not_found", /no database "Shop"/],
      [`${readerUrl()}?sslmode=verify-full`, "source_error", /TLS .* self.signed certificate/],
      [`${readerUrl()}?sslrootcert=${host.folder}/none`, "bad_file", /TLS file/],
      [`${readerUrl()}?sslmode=yes`, "bad_input", /not an sslmode/],
    ]) {
      const { error } = await connect(url);
      expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
      expect(JSON.stringify(error)).not.toContain("hunter2");
    }
    expect(readdirSync(host.folder)).toEqual([]);
    expect(host.credentials.stored().value).toBeUndefined();
  });

  test("sslmode means what it does to libpq", async () => {
    const { connect, open, file } = openKind();
    const authority = `sslrootcert=${file("root.crt", server.certificate)}`;
    async function encrypted(query: string) {
      const { error } = await connect(`${readerUrl()}?${query}`);
      return (
        error?.message ?? (await open().sql("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")).rows[0].ssl
      );
    }
    expect(await encrypted("")).toBe(true);
    expect(await encrypted("sslmode=disable")).toBe(false);
    expect(await encrypted(`sslmode=verify-ca&${authority}`)).toBe(true);
    expect(await encrypted(`sslmode=verify-full&${authority}`)).toMatch(/does not match certificate/);
    expect(await encrypted(`sslmode=verify-full&${authority}&host=localhost`)).toBe(true);
  });

  test("neither the environment nor another address gets a say in the password or the target", async () => {
    const { connect, open, file, host } = openKind();
    await connect(readerUrl());
    onTestFinished(() => void vi.unstubAllEnvs());
    const PGPASSFILE = file("pgpass", `*:*:*:*:${READER.password}`);
    const variables = { PGPORT: `${await freePort()}`, PGDATABASE: "postgres", PGOPTIONS: "-c search_path=archive" };
    for (const entry of Object.entries({ ...variables, PGPASSFILE, PGPASSWORD: READER.password })) vi.stubEnv(...entry);

    expect((await open().sql("SELECT count(*) FROM orders")).rows).toEqual([{ count: 4 }]);
    expect((await connect(`postgres://reader@localhost:${server.port}/shop`)).error.code).toBe("no_credential");
    host.credentials.save(undefined);
    expect((await open().select("orders")).error.code).toBe("no_credential");
  });

  test("a schema from a newer version is refused untouched", async () => {
    const { connect, host } = openKind();
    writeFileSync(join(host.folder, "postgres.json"), '{"version":2}');
    expect((await connect(readerUrl())).error.code).toBe("newer_format");
    expect(readFileSync(join(host.folder, "postgres.json"), "utf8")).toBe('{"version":2}');
  });

  test("follows a changing schema, and never gives a name to another table", async () => {
    await server.admin("CREATE DATABASE moving");
    const change = (sql: string) => server.admin(sql, "moving");
    await change("CREATE SCHEMA old; CREATE TABLE old.items (a int, b int); INSERT INTO old.items VALUES (1, 2)");
    const db = await openShop(server.url("moving"));
    const names = () => db.open().tables.map(({ name }) => name);

    await change("ALTER TABLE old.items DROP b");
    expect((await db.select("items")).rows).toEqual([{ a: 1 }]);
    await change("ALTER TABLE old.items ADD c int DEFAULT 3");
    expect((await db.select("items", { where: { c: 3 } })).rows).toEqual([{ a: 1, c: 3 }]);
    await change("ALTER TABLE old.items ADD d int DEFAULT 4");
    expect((await db.mirror("items")).rows).toEqual([{ a: 1, c: 3, d: 4 }]);
    await change("CREATE TABLE fresh (n int)");
    expect((await db.sql("TABLE fresh")).tables).toEqual(["fresh"]);
    await change("DROP TABLE old.items; CREATE TABLE items (n int)");
    expect(await db.probe()).toMatchObject([
      { result: "ok" },
      { result: "ok" },
      { name: "superuser", result: "warning" },
    ]);
    expect(names()).toEqual(["fresh", "public_items"]);
    expect((await db.select("items")).error.code).toBe("not_found");
    await db.connect(server.url("moving"));
    expect(names()).toEqual(["fresh", "public_items"]);
  });
});

describe("a table", () => {
  test("is filtered, ordered and paged as a mirror's is", async () => {
    const shop = await openShop();
    for (const [args, ids] of [
      [{}, [1, 2, 3, 4]],
      [{ orderBy: "total desc" }, [4, 1, 2, 3]],
      [{ orderBy: ["status", "id DESC"], offset: 1 }, [2, 4, 1]],
      [{ orderBy: "extra", where: { extra: ["[]", null] } }, [2, 3, 4]],
      [{ where: { customer: { contains: "éMI" } } }, [1]],
      [{ where: { customer: { contains: "%" } } }, [2]],
      [{ where: { customer: { ne: "Bo" } } }, [1, 2, 3]],
      [{ where: { customer: { ne: null }, placed: { gte: "2026-03-02" } } }, [2, 4]],
      [{ where: { customer: null } }, [3]],
      [{ where: { customer: "'; DROP TABLE orders; --" } }, []],
      [{ where: { id: [] } }, []],
      [{ where: { id: { gt: 1.5, lt: 2 ** 40 }, total: [5, "120.5"] } }, [2, 4]],
      [{ where: { id: "" } }, []],
      [{ where: { status: ["paid", "lost"] } }, [1, 4]],
    ]) {
      expect(
        (await shop.select("orders", args)).rows?.map(({ id }) => id),
        JSON.stringify(args),
      ).toEqual(ids);
    }
    expect((await shop.select("kinds", { where: { bytes: "DEAD", big: "9007199254740993", yes: true } })).total).toBe(
      1,
    );
    expect(await shop.select("many", { where: { n: { gt: 10 } }, offset: 5 }, 2)).toMatchObject({
      total: 39_985,
      truncated: true,
    });
    expect(await shop.select("orders", {}, 4)).toMatchObject({ total: 4, truncated: false });
    expect((await shop.select("orders", { orderBy: "totl" })).error.hint).toContain('Did you mean "total"?');
  });

  test("has the same exact values in place and mirrored, in any time zone", async () => {
    const shop = await openShop();
    shop.settings.set("timeZone", "America/St_Johns");
    const [live, mirrored] = [await shop.select("kinds"), await shop.mirror("kinds")];
    expect(live.rows[0]).toEqual({
      big: "9007199254740993",
      money: 1234567.89,
      wide: "123456789012345678.91",
      serial: "123456789012345678901234567890",
      share: 1 / 3,
      nan: "NaN",
      low: "-Infinity",
      yes: true,
      day: "2026-01-01",
      never: "infinity",
      wall: "2026-01-01T00:30:00.123456",
      instant: "2025-12-31T23:30:00.5Z",
      doc: { id: "9007199254740993" },
      grid: [
        [1, null],
        [3, "9007199254740993"],
      ],
      states: ["open"],
      docs: [{ a: 'b"c' }],
      flags: [true, false],
      id: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
      span: "1 day 02:00:00",
      cost: 2.5,
      costs: [2.5],
      bytes: "DEAD",
    });
    expect(live.warnings.map(({ code }) => code)).toEqual(["mixed_column", "mixed_column", "rounded"]);
    expect(mirrored).toMatchObject({ rows: live.rows, columns: live.columns, warnings: live.warnings });
  });

  test("is mirrored in batches as of one moment, and a late wide number rounds nothing", async () => {
    await server.admin("CREATE DATABASE ledger");
    const rows =
      "SELECT n, CASE n WHEN 40000 THEN 123456789012345678.91 ELSE 1.50 END FROM generate_series(1, 40000) n";
    await server.admin(
      `CREATE TABLE entries (n int PRIMARY KEY, amount numeric(20, 2)); INSERT INTO entries ${rows}`,
      "ledger",
    );
    const db = await openShop(server.url("ledger"));
    const { incoming, done } = (await db.table("entries").snapshot(new AbortController().signal)).value;
    await server.admin("INSERT INTO entries VALUES (0, 0)", "ledger");
    const sizes = [];
    for await (const batch of incoming.batches(() => {})) sizes.push(batch.rows.length);
    await done();
    expect(sizes.reduce((sum, size) => sum + size)).toBe(40_000);
    expect(Math.max(...sizes)).toBeLessThan(10_000);

    const mirrored = await db.mirror("entries");
    expect([mirrored.rows[0].amount, mirrored.rows[39_999].amount]).toEqual(["1.50", "123456789012345678.91"]);
    expect(mirrored.primaryKey).toEqual(["n"]);
  });

  test("a snapshot that is stopped fails, and frees the server", async () => {
    const shop = await openShop();
    const stop = new AbortController();
    const { incoming, done } = (await shop.table("many").snapshot(stop.signal)).value;
    const drain = async () => {
      for await (const _ of incoming.batches(() => {})) stop.abort();
    };
    await expect(drain()).rejects.toMatchObject({ problem: { code: "timed_out" } });
    await done();
    await expect.poll(running).toBe(0);
  });
});

describe("sql", () => {
  test("binds :name outside strings, comments, casts and slices", async () => {
    const shop = await openShop();
    shop.settings.set("timeZone", "Asia/Tokyo");
    const { rows } = await shop.sql(
      String.raw`SELECT ':a\' AS a, E'\':a'
         '\':a' AS b, $x$ :a $$; $x$ AS ":a", /* :a /* ; */ :a */ (ARRAY[1, 2, 3])[2:id] AS c, :n * 2 AS d, -- :a
        placed - :n AS e, :today AS f, :now AS g, '2026-03-01 09:00'::timestamptz AS h, :doc::jsonb -> 'k' AS i
       FROM orders WHERE id = ANY(:ids) AND (:who IS NULL OR customer = :who) AND status = :status;`,
      { n: 1, ids: [2, 4], who: null, status: "open", doc: { k: [1] } },
    );
    expect(rows).toEqual([
      {
        a: ":a\\",
        b: "':a':a",
        ":a": " :a $$; ",
        c: [2],
        d: 2,
        e: "2026-03-01",
        f: "2026-03-02",
        g: "2026-03-01T23:30:00Z",
        h: "2026-03-01T00:00:00Z",
        i: [1],
      },
    ]);
    const grouped = "SELECT date_trunc(:unit, placed), count(*) FROM orders GROUP BY date_trunc(:unit, placed)";
    expect((await shop.sql(grouped, { unit: "month" })).total).toBe(3);
  });

  test("says what it read and how much of it", async () => {
    const shop = await openShop();
    expect(await shop.sql("SELECT n FROM many")).toMatchObject({ total: 40_000, truncated: true, tables: ["many"] });
    expect((await shop.sql("SELECT 1 FROM paid, events")).tables).toEqual(["events", "orders", "paid"]);
    expect((await shop.sql("TABLE archive.orders")).tables).toEqual(["archive_orders"]);
    expect((await shop.sql("SELECT 1 AS id, 2 AS id, 3 AS id_2")).rows).toEqual([{ id: 1, id_3: 2, id_2: 3 }]);
    const average = await shop.sql("SELECT avg(total) FROM orders");
    expect([average.rows, average.warnings]).toEqual([[{ avg: expect.closeTo(145.49 / 3, 10) }], undefined]);
    for (const [tail, limited] of [
      ["LIMIT 2", true],
      ["LIMIT :n + 1 OFFSET 1", true],
      ["FETCH FIRST ROW ONLY", true],
      ["LIMIT 5", undefined],
      ["LIMIT ALL", undefined],
      ["WHERE id IN (SELECT id FROM orders LIMIT 1)", undefined],
    ]) {
      const read = await shop.sql(`SELECT id FROM orders ${tail}`, { n: 1 });
      expect([read.limited, read.truncated], tail).toEqual([limited, false]);
    }
  });

  test("stops at the limit on bytes", async () => {
    const shop = await openShop();
    const read = await shop.sql("SELECT repeat('x', 1000000) FROM many");
    expect([read.rows.length, read.total, read.truncated, read.warnings[0].code]).toEqual([8, null, true, "too_large"]);
    expect((await shop.sql("SELECT repeat('x', 9000000)")).error.code).toBe("too_large");
    expect((await shop.sql("SELECT 1 AS n")).rows).toEqual([{ n: 1 }]);
  });

  test("knows which columns are pasted data", async () => {
    const shop = await openShop();
    const data = undefined;
    for (const [sql, ...expected] of [
      ["SELECT 42 AS revenue, 'a' || 'b', 6 * 7.0::float8", [], [], []],
      ["SELECT 42, id, total * 2 FROM orders WHERE id > :n ORDER BY total LIMIT :n", [], data, data],
      ["SELECT :n + 1, count(*), sum(1), max(42) FROM orders", ["n"], data, data, ["n"]],
      ["SELECT count(*), sum(total), max(id) FROM orders WHERE false", data, data, data],
      ["SELECT :today - date '2026-01-01', extract(year FROM :now), random(), 7", data, data, data, []],
      ["SELECT * FROM (VALUES ('a', 1), ('b', 2)) v (k, n) ORDER BY n", [], []],
      ["VALUES (1), (2)", []],
      ["SELECT sum(n) FROM (VALUES (1), (2)) v (n)", []],
      ["SELECT n, id FROM (VALUES (1), (2)) v (n) JOIN orders ON id > n", [], data],
      ["VALUES ((SELECT count(*) FROM orders)), (unhurried())", data],
      ["SELECT count(*) FROM (VALUES (date '2026-01-01'), ('2027-01-01')) v (due) WHERE due < :today", data],
      ["SELECT count(*) FROM events WHERE day > :today + 90000", data],
      ["SELECT n FROM unnest(ARRAY[3, 4]) n", []],
      ["SELECT n FROM generate_series(1, 3) n", data],
      ["SELECT * FROM unhurried()", data],
      ["WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r", data],
      [
        "WITH t AS MATERIALIZED (SELECT 42 AS n) SELECT n, (SELECT 7), (SELECT max(id) FROM orders) FROM t",
        [],
        [],
        data,
      ],
      ["SELECT 'a', sum(total) FROM orders UNION ALL SELECT 'b', 42 ORDER BY 1", [], []],
      ["SELECT 0 UNION ALL SELECT id FROM orders ORDER BY 1", data],
      ["SELECT max(n), min(n) + 1 FROM (SELECT 0 AS n UNION ALL SELECT id FROM orders) u", data, data],
      ["SELECT 1 INTERSECT SELECT id FROM orders", data],
      ["SELECT EXISTS (SELECT 1 FROM orders), (SELECT 1 FROM events LIMIT 1) IS NULL", data, data],
      ["SELECT row_number() OVER (), vat FROM paid", data, data],
    ]) {
      const { columns, error } = await shop.sql(sql, { n: 1 });
      expect.soft(error ?? columns.map(({ fixedBy }) => fixedBy), sql).toEqual(expected);
    }
  });

  test("a mistake comes back with PostgreSQL's words and a next step", async () => {
    const shop = await openShop();
    for (const [sql, message, hint] of [
      ["SELECT * FROM shop.orders", /relation "shop.orders" does not exist/, /Did you mean "orders"/],
      ["SELECT totl FROM orders", /column "totl"/, /orders.total/],
      ["SELECT price FROM orders", /column "price"/, /id, customer, total/],
      ["SELECT 1 / (id - 4) FROM orders", /division by zero/, /./],
      ["SELECT * FROM salaries", /permission denied/, /Grant/],
      ["SELECT :constructor", /:constructor has no value/, /params/],
      ["SELECT $1", /no name/, /:name/],
      ["SELCT 1", /starts with SELECT/, /./],
    ]) {
      const expected = {
        code: "bad_arguments",
        message: expect.stringMatching(message),
        hint: expect.stringMatching(hint),
      };
      expect((await shop.sql(sql)).error).toEqual(expected);
    }
  });

  test("a time zone that the server lacks is named", async () => {
    const shop = await openShop();
    shop.settings.set("timeZone", "Mars/Olympus");
    expect((await shop.select("orders")).error.message).toBe("PostgreSQL does not know the time zone Mars/Olympus.");
  });

  test("only reads, even for a superuser", async () => {
    const shop = await openShop(server.url("shop"));
    for (const sql of [
      "DELETE FROM orders",
      "SELECT 1; DELETE FROM orders",
      "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
      "WITH one AS (SELECT 1) DELETE FROM orders",
      "SELECT * INTO copied FROM orders",
      "SELECT * FROM orders FOR UPDATE",
      "COPY orders TO STDOUT",
      "DO $$ BEGIN END $$",
      "SET default_transaction_read_only = off",
      "SELECT restock()",
      "SELECT nextval('tickets')",
      "SELECT set_config('role', 'none', true)",
      `SELECT pg_catalog."pg_read_file" /**/ ('PG_VERSION')`,
      "SELECT ('PG_VERSION'::text).PG_READ_FILE",
      "SELECT pg_terminate_backend(pg_backend_pid())",
      "SELECT pg_advisory_lock(1)",
      "SELECT pg_advisory_lock :now",
      "SELECT treat(1 AS pg_advisory_lock)",
      "SELECT lo_export(1, 'exported')",
      "SELECT dblink_exec('SELECT 1')",
      "SELECT query_to_xml('SELECT 1', true, true, '')",
      "SELECT * FROM crosstab('SELECT 1, 1, 1') AS t (a int, b int)",
    ]) {
      expect.soft((await shop.sql(sql)).error?.code, sql).toBe("wrong_lane");
    }
    expect((await shop.sql(String.raw`SELECT U&"pg_read_fil\0065"('PG_VERSION')`)).error.code).toBe("bad_arguments");
    expect((await shop.sql("SELECT passwd FROM pg_shadow")).error.message).toContain("may hold passwords");
    expect((await shop.sql("SELECT current_user, count(*) FROM orders TABLESAMPLE SYSTEM (100)")).rows).toEqual([
      { current_user: "pg_read_all_data", count: 4 },
    ]);
    // Dropped rights must never pass for an empty table.
    expect((await shop.sql("TABLE tenants")).error.message).toContain("row-level security");
    expect((await shop.select("tenants")).total).toBe(1);
  });

  test("leaves no lock, setting or transaction behind", async () => {
    const shop = await openShop();
    const [{ pid }] = (await shop.sql("SELECT unhurried(), pg_backend_pid() AS pid")).rows;
    expect(await server.admin("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'")).toEqual([]);
    expect(await running()).toBe(0);
    expect((await shop.sql("SELECT current_setting('statement_timeout') AS t, pg_backend_pid() AS pid")).rows).toEqual([
      { t: "10s", pid },
    ]);
  });

  test("stops on the server at the time limit, which no function can lift", async () => {
    const shop = await openShop();
    shop.settings.set("limits", { sqlSeconds: 1 });
    // The LIMIT is worked out, and lifts the server's limit, before the fetch that sleeps.
    const { error } = await shop.sql("SELECT pg_sleep(600) LIMIT unhurried()");
    expect(error).toMatchObject({ code: "timed_out", message: expect.stringContaining("1 s") });
    await expect.poll(running).toBe(0);
  });

  test("a slow count costs no rows", async () => {
    const shop = await openShop();
    const read = await shop.sql("SELECT n, pg_sleep(CASE n WHEN 5 THEN 600 END) FROM many", {}, { limit: 2 });
    expect(read).toMatchObject({ rows: [{ n: 1 }, { n: 2 }], total: null, truncated: true });
  });

  test("stops on the server when nobody waits", async () => {
    const shop = await openShop();
    shop.settings.set("limits", { sqlSeconds: 600 });
    const stop = new AbortController();
    const read = shop.sql("SELECT pg_sleep(600)", {}, { signal: stop.signal });
    await expect
      .poll(() => server.admin("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
      .toHaveLength(1);
    stop.abort();
    expect((await read).error.message).toContain("nobody was waiting");
    await expect.poll(running).toBe(0);
  });

  test("many reads share a few connections, and outlive a restart", async () => {
    const shop = await openShop();
    const reads = await Promise.all(Array.from({ length: 20 }, () => shop.sql("SELECT pg_backend_pid() AS pid")));
    expect(new Set(reads.map(({ rows }) => rows[0].pid)).size).toBeLessThanOrEqual(4);
    await server.restart();
    expect((await shop.select("orders")).total).toBe(4);
    await server.restart(async () => expect((await shop.select("orders")).error.code).toBe("source_error"));
    expect((await shop.select("orders")).total).toBe(4);
  });
});
