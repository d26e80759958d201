CREATE TABLE watched (
  iata TEXT PRIMARY KEY NOT NULL CHECK (length(iata) BETWEEN 3 AND 4),
  note TEXT
);

INSERT INTO watched (iata, note) VALUES ('ANC', 'An example');
