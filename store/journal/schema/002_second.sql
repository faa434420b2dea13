-- +goose Up

-- SQLite does not checksum the pages of its main file. These are CRC-32 values, and NULL in rows of format 1.
ALTER TABLE entries ADD COLUMN checksum INTEGER;
ALTER TABLE records ADD COLUMN checksum INTEGER;

-- A stock row whose checksum does not match is never sold.
ALTER TABLE block ADD COLUMN checksum INTEGER;
UPDATE block SET checksum = ~number;
ALTER TABLE allotment ADD COLUMN checksum INTEGER;
UPDATE allotment SET checksum = ~(departure + seat * 1000003 + leg * 10007);

-- The station.Lease of the leg. It is 0 in rows of format 1.
ALTER TABLE allotment ADD COLUMN lease INTEGER NOT NULL DEFAULT 0;

-- Records of this data directory alone, such as a supervisor's offline changes. The body is JSON.
CREATE TABLE local_records (
  kind TEXT NOT NULL,
  id TEXT NOT NULL,
  body BLOB NOT NULL,
  checksum INTEGER NOT NULL,
  PRIMARY KEY (kind, id)
) STRICT;
