-- Format 2. MySQL commits each statement that changes a table, so every statement here must be safe to repeat.
-- The schemas for MySQL and SQLite have the same tables, columns and keys.

-- +goose Up

-- Long runs of skipped numbers. A number in a range is skipped unless it has its own row in numbers.
CREATE TABLE IF NOT EXISTS skipped_ranges (
  last_number INT NOT NULL,
  first_number INT NOT NULL,
  reason VARCHAR(16) NOT NULL,
  PRIMARY KEY (last_number)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- A terminal that joins from now on is closed to programs of format 1 too.
ALTER TABLE fences ALTER COLUMN format SET DEFAULT 2;

-- Format 1 adopted any Redis counter. A position far above the swept numbers is reset to them.
-- Tickets that were issued above it keep their rows in numbers, so the counter will step over them.
UPDATE sweep SET target = swept WHERE id = 1 AND target > swept + 1000000;
UPDATE fences SET drawn = (SELECT swept FROM sweep) WHERE terminal >= 0 AND drawn > (SELECT swept FROM sweep) + 1000000;

-- The index of each seller's held and reserved seats. The high bits of owner are the seller's tag.
-- A row can outlive its hold.
CREATE TABLE IF NOT EXISTS seller_holds (
  owner BIGINT NOT NULL,
  seat INT NOT NULL,
  departure BIGINT NOT NULL,
  leg INT NOT NULL,
  PRIMARY KEY (owner, departure, seat)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Groups name their own fare types and payment methods.
ALTER TABLE tickets MODIFY fare_type VARCHAR(24) NOT NULL;
ALTER TABLE payments MODIFY method VARCHAR(24) NOT NULL;
ALTER TABLE cold_tickets MODIFY fare_type VARCHAR(24) NOT NULL;
ALTER TABLE cold_payments MODIFY method VARCHAR(24) NOT NULL;

-- The tax that a fare includes, in hundredths of a percent, and the part of a payment that rounds cash.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'tickets' AND column_name = 'tax_rate'),
    'DO 0', 'ALTER TABLE tickets ADD COLUMN tax_rate INT NOT NULL DEFAULT 0');
PREPARE add_column FROM @ddl;
EXECUTE add_column;
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'payments' AND column_name = 'rounding'),
    'DO 0', 'ALTER TABLE payments ADD COLUMN rounding BIGINT NOT NULL DEFAULT 0');
PREPARE add_column FROM @ddl;
EXECUTE add_column;
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'cold_tickets' AND column_name = 'tax_rate'),
    'DO 0', 'ALTER TABLE cold_tickets ADD COLUMN tax_rate INT NOT NULL DEFAULT 0');
PREPARE add_column FROM @ddl;
EXECUTE add_column;
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'cold_payments' AND column_name = 'rounding'),
    'DO 0', 'ALTER TABLE cold_payments ADD COLUMN rounding BIGINT NOT NULL DEFAULT 0');
PREPARE add_column FROM @ddl;
EXECUTE add_column;
DEALLOCATE PREPARE add_column;

-- The lines of an order that are not tickets. Number is the line's ticket, or 0 if it was sold alone, and only then
-- are departure and carrier set. A tax rate is in hundredths of a percent.
CREATE TABLE IF NOT EXISTS extras (
  order_id BIGINT NOT NULL,
  line INT NOT NULL,
  extra VARCHAR(24) NOT NULL,
  quantity INT NOT NULL,
  amount BIGINT NOT NULL,
  tax_rate INT NOT NULL,
  non_refundable TINYINT NOT NULL,
  for_carrier TINYINT NOT NULL,
  number INT NOT NULL,
  departure BIGINT NOT NULL,
  carrier VARCHAR(255) NOT NULL,
  replaces INT NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (order_id, line),
  KEY extras_by_day (day),
  KEY extras_by_departure (departure)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;
CREATE TABLE IF NOT EXISTS cold_extras LIKE extras;

-- The end of an extra, whose whole amount is paid back or credited. The key is the compare-and-set.
CREATE TABLE IF NOT EXISTS extra_changes (
  order_id BIGINT NOT NULL,
  line INT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  state VARCHAR(10) NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (order_id, line),
  KEY extra_changes_by_day (day)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;
CREATE TABLE IF NOT EXISTS cold_extra_changes LIKE extra_changes;

-- A row for each sale of a fare type that has a limit. The key serializes those sales on one departure.
CREATE TABLE IF NOT EXISTS fare_limits (
  departure BIGINT NOT NULL,
  fare_type VARCHAR(24) NOT NULL,
  version INT NOT NULL,
  PRIMARY KEY (departure, fare_type, version)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- A row for each version of a reservation. The key is the compare-and-set, and the highest version is current.
-- The day is the service date of its last journey, and buyer_name is normalised for searching.
CREATE TABLE IF NOT EXISTS reservations (
  id BIGINT NOT NULL,
  version INT NOT NULL,
  state VARCHAR(10) NOT NULL,
  day INT NOT NULL,
  expires_ms BIGINT NOT NULL,
  seller VARCHAR(100) NOT NULL,
  buyer_name VARCHAR(400) NOT NULL,
  buyer_phone VARCHAR(20) NOT NULL,
  order_id BIGINT NOT NULL,
  body MEDIUMBLOB NOT NULL,
  PRIMARY KEY (id, version),
  KEY reservations_by_day (day),
  KEY reservations_by_name (buyer_name),
  KEY reservations_by_phone (buyer_phone)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- The URL, secret and position of each webhook that the catalog names. Until due_ms it is leased or backing off.
CREATE TABLE IF NOT EXISTS webhooks (
  id BIGINT NOT NULL,
  url TEXT NOT NULL,
  secret VARCHAR(64) NOT NULL,
  feed_cursor MEDIUMTEXT NOT NULL,
  last_event VARCHAR(64) NOT NULL,
  holder BIGINT NOT NULL DEFAULT 0,
  due_ms BIGINT NOT NULL DEFAULT 0,
  failures INT NOT NULL DEFAULT 0,
  last_error VARCHAR(200) NOT NULL DEFAULT '',
  delivered_ms BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- One row if the archive is on other servers: the latest date in it, and the number of moves into or out of it.
CREATE TABLE IF NOT EXISTS archive_bounds (
  id INT NOT NULL,
  last_day INT NOT NULL,
  move_count BIGINT NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Allotted seats that a buyer or a supervisor is waiting for. Seat 0 is every seat of the departure, with any holder.
-- This replaces wants, which programs of format 1 still read until they see the new format.
-- In seats, until_ms of an allotment is now its lease, and 0 in rows of format 1.
CREATE TABLE IF NOT EXISTS release_requests (
  id BIGINT NOT NULL,
  departure BIGINT NOT NULL,
  seat INT NOT NULL,
  from_leg SMALLINT NOT NULL,
  to_leg SMALLINT NOT NULL,
  holder INT NOT NULL,
  asked_ms BIGINT NOT NULL,
  PRIMARY KEY (id),
  KEY release_requests_by_time (asked_ms)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- A clerk finds a real-name ticket by its passenger's ID.
SET @ddl = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'riders' AND index_name = 'riders_by_rider'),
    'DO 0', 'CREATE INDEX riders_by_rider ON riders (rider)');
PREPARE add_index FROM @ddl;
EXECUTE add_index;
DEALLOCATE PREPARE add_index;
