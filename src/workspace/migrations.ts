/** Entry N takes `snappy.db` from format N to N + 1. A released entry is never edited. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, key TEXT NOT NULL);
  CREATE TABLE leases (
    name TEXT PRIMARY KEY, holder TEXT NOT NULL, host TEXT NOT NULL, pid INTEGER NOT NULL,
    born TEXT, beat_at INTEGER NOT NULL, note TEXT
  );
  CREATE TABLE sessions (hash TEXT PRIMARY KEY, kind TEXT NOT NULL, expires_at INTEGER NOT NULL);

  CREATE TABLE sources (
    slug TEXT PRIMARY KEY, kind TEXT NOT NULL, config TEXT NOT NULL, credit TEXT, created_at TEXT NOT NULL
  );
  CREATE TABLE handles (
    handle TEXT PRIMARY KEY, source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    table_name TEXT NOT NULL, action TEXT NOT NULL, UNIQUE (source, table_name, action)
  );
  CREATE TABLE definitions (
    source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE, kind TEXT NOT NULL, name TEXT NOT NULL COLLATE NOCASE,
    value TEXT NOT NULL, updated_at TEXT NOT NULL, PRIMARY KEY (source, kind, name)
  );
  CREATE TABLE grants (
    id TEXT PRIMARY KEY, caller TEXT NOT NULL, source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    mode TEXT NOT NULL, at TEXT NOT NULL, UNIQUE (caller, source, mode)
  );
  CREATE TABLE activity (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, at TEXT NOT NULL, caller TEXT NOT NULL, action TEXT NOT NULL,
    object TEXT NOT NULL, outcome TEXT NOT NULL, grant_id TEXT, request_id TEXT, detail TEXT NOT NULL
  );
  CREATE INDEX activity_by_request ON activity (request_id) WHERE request_id IS NOT NULL;
  CREATE INDEX activity_by_surface ON activity (object) WHERE action IN ('compose', 'paint');

  CREATE TABLE surfaces (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, lang TEXT NOT NULL, caller TEXT NOT NULL,
    sources TEXT NOT NULL, warnings TEXT NOT NULL, notes TEXT, created_at TEXT NOT NULL
  );
  CREATE TABLE app_versions (
    app TEXT NOT NULL, version INTEGER NOT NULL, title TEXT NOT NULL, surface TEXT NOT NULL REFERENCES surfaces,
    author TEXT NOT NULL, created_at TEXT NOT NULL, PRIMARY KEY (app, version)
  );
  CREATE INDEX app_versions_by_surface ON app_versions (surface);

  CREATE TABLE threads (id TEXT PRIMARY KEY, title TEXT NOT NULL, app TEXT, updated_at TEXT NOT NULL);
  CREATE TABLE turns (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    ask TEXT NOT NULL, reply TEXT, stop_requested INTEGER NOT NULL DEFAULT 0, created_at TEXT NOT NULL
  );
  CREATE INDEX turns_by_thread ON turns (thread);
  CREATE TABLE turn_chunks (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    chunks TEXT NOT NULL
  );
  CREATE INDEX turn_chunks_by_turn ON turn_chunks (turn);
  `,
  `
  CREATE TABLE remote_status (
    source TEXT PRIMARY KEY REFERENCES sources ON DELETE CASCADE, auth TEXT, synced_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0, sign_ins INTEGER NOT NULL DEFAULT 0
  );
  `,
  `
  CREATE TABLE approvals (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, asker TEXT NOT NULL, key TEXT,
    fingerprint TEXT NOT NULL, due_at INTEGER, record TEXT NOT NULL, UNIQUE (asker, key)
  );
  CREATE INDEX approvals_by_fingerprint ON approvals (fingerprint);
  CREATE INDEX approvals_by_state ON approvals (state);
  CREATE INDEX approvals_due ON approvals (due_at) WHERE due_at IS NOT NULL;
  `,
];
