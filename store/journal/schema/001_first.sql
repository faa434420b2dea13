-- +goose Up

-- One row, with the version of the catalog in records.
CREATE TABLE head (
  is_copy INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  epoch INTEGER NOT NULL
) STRICT;
INSERT INTO head VALUES (0, 0, 0);

-- The body is JSON.
CREATE TABLE entries (
  seq INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  is_stock INTEGER NOT NULL,
  body TEXT NOT NULL
) STRICT;

-- Each entry's state is kept apart, so that settling it rewrites a few bytes and not its body.
-- Key is 8 bytes of its idempotency key, and earlier is the entry before it with the same. Either is 0 for none.
CREATE TABLE states (
  seq INTEGER PRIMARY KEY,
  state INTEGER NOT NULL,
  mark INTEGER NOT NULL,
  key INTEGER NOT NULL,
  earlier INTEGER NOT NULL
) STRICT;
CREATE INDEX open_states ON states (seq) WHERE state < 6;

CREATE TABLE block (number INTEGER PRIMARY KEY) STRICT;

CREATE TABLE allotment (
  departure INTEGER NOT NULL,
  seat INTEGER NOT NULL,
  leg INTEGER NOT NULL,
  PRIMARY KEY (departure, seat, leg)
) STRICT, WITHOUT ROWID;

CREATE TABLE records (
  kind TEXT NOT NULL,
  id TEXT NOT NULL,
  revision INTEGER NOT NULL,
  body BLOB,
  PRIMARY KEY (kind, id)
) STRICT;
