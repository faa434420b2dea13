-- Format 2. The schemas for MySQL and SQLite have the same tables, columns and keys.

-- +goose Up

-- Long runs of skipped numbers. A number in a range is skipped unless it has its own row in numbers.
CREATE TABLE skipped_ranges (
  last_number INTEGER NOT NULL,
  first_number INTEGER NOT NULL,
  reason TEXT NOT NULL,
  PRIMARY KEY (last_number)
) STRICT;

-- The index of each seller's held and reserved seats. The high bits of owner are the seller's tag.
-- A row can outlive its hold.
CREATE TABLE seller_holds (
  owner INTEGER NOT NULL,
  seat INTEGER NOT NULL,
  departure INTEGER NOT NULL,
  leg INTEGER NOT NULL,
  PRIMARY KEY (owner, departure, seat)
) STRICT, WITHOUT ROWID;

-- The tax that a fare includes, in hundredths of a percent, and the part of a payment that rounds cash.
ALTER TABLE tickets ADD COLUMN tax_rate INTEGER NOT NULL DEFAULT 0;
ALTER TABLE payments ADD COLUMN rounding INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cold_tickets ADD COLUMN tax_rate INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cold_payments ADD COLUMN rounding INTEGER NOT NULL DEFAULT 0;

-- The lines of an order that are not tickets. Number is the line's ticket, or 0 if it was sold alone, and only then
-- are departure and carrier set. A tax rate is in hundredths of a percent.
CREATE TABLE extras (
  order_id INTEGER NOT NULL,
  line INTEGER NOT NULL,
  extra TEXT NOT NULL,
  quantity INTEGER NOT NULL,
  amount INTEGER NOT NULL,
  tax_rate INTEGER NOT NULL,
  non_refundable INTEGER NOT NULL,
  for_carrier INTEGER NOT NULL,
  number INTEGER NOT NULL,
  departure INTEGER NOT NULL,
  carrier TEXT NOT NULL,
  replaces INTEGER NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (order_id, line)
) STRICT, WITHOUT ROWID;
CREATE INDEX extras_by_day ON extras (day);
CREATE INDEX extras_by_departure ON extras (departure);

CREATE TABLE cold_extras (
  order_id INTEGER NOT NULL,
  line INTEGER NOT NULL,
  extra TEXT NOT NULL,
  quantity INTEGER NOT NULL,
  amount INTEGER NOT NULL,
  tax_rate INTEGER NOT NULL,
  non_refundable INTEGER NOT NULL,
  for_carrier INTEGER NOT NULL,
  number INTEGER NOT NULL,
  departure INTEGER NOT NULL,
  carrier TEXT NOT NULL,
  replaces INTEGER NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (order_id, line)
) STRICT, WITHOUT ROWID;
CREATE INDEX cold_extras_by_day ON cold_extras (day);
CREATE INDEX cold_extras_by_departure ON cold_extras (departure);

-- The end of an extra, whose whole amount is paid back or credited. The key is the compare-and-set.
CREATE TABLE extra_changes (
  order_id INTEGER NOT NULL,
  line INTEGER NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (order_id, line)
) STRICT, WITHOUT ROWID;
CREATE INDEX extra_changes_by_day ON extra_changes (day);

CREATE TABLE cold_extra_changes (
  order_id INTEGER NOT NULL,
  line INTEGER NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (order_id, line)
) STRICT, WITHOUT ROWID;
CREATE INDEX cold_extra_changes_by_day ON cold_extra_changes (day);

-- A row for each sale of a fare type that has a limit. The key serializes those sales on one departure.
CREATE TABLE fare_limits (
  departure INTEGER NOT NULL,
  fare_type TEXT NOT NULL,
  version INTEGER NOT NULL,
  PRIMARY KEY (departure, fare_type, version)
) STRICT, WITHOUT ROWID;

-- A row for each version of a reservation. The key is the compare-and-set, and the highest version is current.
-- The day is the service date of its last journey, and buyer_name is normalised for searching.
CREATE TABLE reservations (
  id INTEGER NOT NULL,
  version INTEGER NOT NULL,
  state TEXT NOT NULL,
  day INTEGER NOT NULL,
  expires_ms INTEGER NOT NULL,
  seller TEXT NOT NULL,
  buyer_name TEXT NOT NULL,
  buyer_phone TEXT NOT NULL,
  order_id INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (id, version)
) STRICT;
CREATE INDEX reservations_by_day ON reservations (day);
CREATE INDEX reservations_by_name ON reservations (buyer_name);
CREATE INDEX reservations_by_phone ON reservations (buyer_phone);

-- The URL, secret and position of each webhook that the catalog names. Until due_ms it is leased or backing off.
CREATE TABLE webhooks (
  id INTEGER NOT NULL,
  url TEXT NOT NULL,
  secret TEXT NOT NULL,
  feed_cursor TEXT NOT NULL,
  last_event TEXT NOT NULL,
  holder INTEGER NOT NULL DEFAULT 0,
  due_ms INTEGER NOT NULL DEFAULT 0,
  failures INTEGER NOT NULL DEFAULT 0,
  last_error TEXT NOT NULL DEFAULT '',
  delivered_ms INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) STRICT;

-- One row if the archive is on other servers: the latest date in it, and the number of moves into or out of it.
CREATE TABLE archive_bounds (
  id INTEGER NOT NULL,
  last_day INTEGER NOT NULL,
  move_count INTEGER NOT NULL,
  PRIMARY KEY (id)
);

-- Allotted seats that a buyer or a supervisor is waiting for. Seat 0 is every seat of the departure, with any holder.
-- This replaces wants, which programs of format 1 still read until they see the new format.
-- In seats, until_ms of an allotment is now its lease, and 0 in rows of format 1.
CREATE TABLE release_requests (
  id INTEGER NOT NULL,
  departure INTEGER NOT NULL,
  seat INTEGER NOT NULL,
  from_leg INTEGER NOT NULL,
  to_leg INTEGER NOT NULL,
  holder INTEGER NOT NULL,
  asked_ms INTEGER NOT NULL,
  PRIMARY KEY (id)
) STRICT;
CREATE INDEX release_requests_by_time ON release_requests (asked_ms);

-- A clerk finds a real-name ticket by its passenger's ID.
CREATE INDEX riders_by_rider ON riders (rider);
