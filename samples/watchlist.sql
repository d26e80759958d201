CREATE TABLE watched (
  iata TEXT PRIMARY KEY NOT NULL CHECK (length(iata) BETWEEN 3 AND 4),
  note TEXT,
  since DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

INSERT INTO watched (iata, note) VALUES ('ANC', 'An example');
