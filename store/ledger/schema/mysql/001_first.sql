-- Times are Unix microseconds (_us) or milliseconds (_ms), days are yyyymmdd, and money is in minor units.
-- The schemas for MySQL and SQLite have the same tables, columns and keys.

-- +goose Up

-- A dump is loaded table by table, in the order of their names. These two come first and last, and
-- terminals count them up together, so while the first is behind a load is under way, and the ledger is shut.
CREATE TABLE IF NOT EXISTS aa_bookend (id BIGINT NOT NULL, beat BIGINT NOT NULL, PRIMARY KEY (id)) ENGINE = InnoDB;
CREATE TABLE IF NOT EXISTS zz_bookend (id BIGINT NOT NULL, beat BIGINT NOT NULL, PRIMARY KEY (id)) ENGINE = InnoDB;

-- One row: the catalog's revision, and any recovery with the terminal that is merging it.
CREATE TABLE IF NOT EXISTS meta (
  id INT NOT NULL,
  group_id VARCHAR(32) NOT NULL,
  first_number INT NOT NULL,
  revision BIGINT NOT NULL,
  epoch BIGINT NOT NULL DEFAULT 0,
  recovering INT NOT NULL DEFAULT 0,
  merger INT NOT NULL DEFAULT 0,
  merger_seen_ms BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- The catalog. A large body is cut into parts that fit any server's packet.
CREATE TABLE IF NOT EXISTS records (
  kind VARCHAR(16) NOT NULL,
  id VARCHAR(100) NOT NULL,
  part INT NOT NULL,
  revision BIGINT NOT NULL,
  body MEDIUMBLOB NOT NULL,
  PRIMARY KEY (kind, id, part),
  KEY records_by_revision (revision)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- A row for each terminal. Only that terminal's transactions and a supervisor's write it.
-- An upgrade first raises the format, which shuts older programs out.
CREATE TABLE IF NOT EXISTS fences (
  terminal INT NOT NULL,
  mark BIGINT NOT NULL DEFAULT 0,
  revision BIGINT NOT NULL,
  drawn INT NOT NULL DEFAULT 0,
  replayed BIGINT NOT NULL DEFAULT 0,
  format INT NOT NULL DEFAULT 1,
  PRIMARY KEY (terminal)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS presences (
  terminal INT NOT NULL,
  seen_ms BIGINT NOT NULL DEFAULT 0,
  running INT NOT NULL DEFAULT 0,
  mode VARCHAR(16) NOT NULL DEFAULT '',
  unsynced INT NOT NULL DEFAULT 0,
  PRIMARY KEY (terminal)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Every entry that has landed, and the tombstones of those that must not.
-- Writer and mark give each writer's entries in the order of their commits.
CREATE TABLE IF NOT EXISTS entries (
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  id BIGINT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  writer INT NOT NULL,
  mark BIGINT NOT NULL,
  day INT NOT NULL,
  order_id BIGINT NOT NULL,
  idempotency_key BINARY(16),
  request BINARY(16),
  body MEDIUMBLOB,
  PRIMARY KEY (terminal, seq),
  UNIQUE KEY entries_by_key (idempotency_key),
  KEY entries_by_commit (writer, mark)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- The register: at most one row for a number. State is 1 issued, 2 reserved or 3 skipped.
CREATE TABLE IF NOT EXISTS numbers (
  number INT NOT NULL,
  state TINYINT NOT NULL,
  terminal INT NOT NULL,
  reason VARCHAR(16),
  PRIMARY KEY (number)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Where in the register a terminal may have reserved numbers.
CREATE TABLE IF NOT EXISTS blocks (
  terminal INT NOT NULL,
  first_number INT NOT NULL,
  seq BIGINT NOT NULL,
  last_number INT NOT NULL,
  PRIMARY KEY (terminal, first_number, seq)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- One row. Every number up to swept is in the register; those up to target were drawn by target_ms.
CREATE TABLE IF NOT EXISTS sweep (
  id INT NOT NULL,
  swept INT NOT NULL,
  target INT NOT NULL,
  target_ms BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- A row for each leg of each seat that is not free. Kind is 1 sold, 2 allotted or 3 held.
CREATE TABLE IF NOT EXISTS seats (
  departure BIGINT NOT NULL,
  seat INT NOT NULL,
  leg SMALLINT NOT NULL,
  kind TINYINT NOT NULL,
  owner BIGINT NOT NULL,
  until_ms BIGINT NOT NULL,
  PRIMARY KEY (departure, seat, leg)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Departures whose allotted seats a buyer is waiting for.
CREATE TABLE IF NOT EXISTS wants (
  departure BIGINT NOT NULL,
  asked_ms BIGINT NOT NULL,
  PRIMARY KEY (departure)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS orders (
  id BIGINT NOT NULL,
  tail SMALLINT NOT NULL,
  total BIGINT NOT NULL,
  buyer_name VARCHAR(100) NOT NULL,
  buyer_phone VARCHAR(20) NOT NULL,
  pickup_code VARCHAR(12) NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (id),
  KEY orders_by_tail (tail)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Names and phone numbers to find orders by. Orders without any cost nothing here.
CREATE TABLE IF NOT EXISTS order_terms (
  term VARCHAR(400) NOT NULL,
  order_id BIGINT NOT NULL,
  PRIMARY KEY (term, order_id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- The entries that have personal data, by the day of their last ride, until it is erased. The ID is random.
CREATE TABLE IF NOT EXISTS personal (
  day INT NOT NULL,
  id BIGINT NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  order_id BIGINT NOT NULL,
  PRIMARY KEY (day, id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- A pool is shuffled one to one, so a unique place is a code unique in its year.
CREATE TABLE IF NOT EXISTS codes (
  pool BIGINT NOT NULL,
  place INT NOT NULL,
  code VARCHAR(12) NOT NULL,
  order_id BIGINT NOT NULL,
  PRIMARY KEY (pool, place),
  KEY codes_by_code (code)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS collections (
  order_id BIGINT NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (order_id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS tickets (
  number INT NOT NULL,
  order_id BIGINT NOT NULL,
  departure BIGINT NOT NULL,
  from_leg SMALLINT NOT NULL,
  to_leg SMALLINT NOT NULL,
  seat INT NOT NULL,
  departs_us BIGINT NOT NULL,
  trip VARCHAR(255) NOT NULL,
  route VARCHAR(255) NOT NULL,
  carrier VARCHAR(255) NOT NULL,
  from_stop VARCHAR(255) NOT NULL,
  to_stop VARCHAR(255) NOT NULL,
  fare_type VARCHAR(8) NOT NULL,
  fare BIGINT NOT NULL,
  name VARCHAR(100) NOT NULL,
  masked_id VARCHAR(8) NOT NULL,
  rider BINARY(16),
  replaces INT NOT NULL,
  state VARCHAR(10) NOT NULL,
  version INT NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (number),
  KEY tickets_by_order (order_id),
  KEY tickets_by_departure (departure),
  KEY tickets_by_day (day),
  KEY tickets_by_carrier (carrier, order_id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- A row for each version of a ticket after its first. The key is the compare-and-set.
-- A move notes the carrier that the ticket had, whose event feed must show it leave.
CREATE TABLE IF NOT EXISTS changes (
  number INT NOT NULL,
  version INT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  state VARCHAR(10) NOT NULL,
  refunded BIGINT NOT NULL,
  fee BIGINT NOT NULL,
  moved_from VARCHAR(255) NOT NULL DEFAULT '',
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (number, version),
  KEY changes_by_day (day)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- One ticket for an ID on a departure of a real-name line.
CREATE TABLE IF NOT EXISTS riders (
  departure BIGINT NOT NULL,
  rider BINARY(16) NOT NULL,
  number INT NOT NULL,
  PRIMARY KEY (departure, rider),
  KEY riders_by_number (number)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Money taken, or paid back where it is negative.
CREATE TABLE IF NOT EXISTS payments (
  line TINYINT NOT NULL,
  order_id BIGINT NOT NULL,
  method VARCHAR(8) NOT NULL,
  amount BIGINT NOT NULL,
  reference VARCHAR(100) NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (day, terminal, seq, line)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- The log of who did what. It includes the events of shifts.
CREATE TABLE IF NOT EXISTS notes (
  action VARCHAR(32) NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL,
  amount BIGINT NOT NULL,
  approver VARCHAR(100) NOT NULL,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (day, terminal, seq)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS conflicts (
  id BIGINT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  number INT NOT NULL,
  amount BIGINT NOT NULL,
  detail TEXT NOT NULL,
  body MEDIUMBLOB,
  terminal INT NOT NULL,
  seq BIGINT NOT NULL,
  at_us BIGINT NOT NULL,
  day INT NOT NULL,
  shift BIGINT NOT NULL,
  operator VARCHAR(100) NOT NULL,
  seller VARCHAR(100) NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS settlements (
  conflict_id BIGINT NOT NULL,
  how VARCHAR(16) NOT NULL,
  PRIMARY KEY (conflict_id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Entries that terminals have replayed for a recovery, until they are merged.
CREATE TABLE IF NOT EXISTS replays (
  id BIGINT NOT NULL,
  doubted INT NOT NULL,
  body MEDIUMBLOB NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- Past days added up, for reports. No sale writes here, and emptying the table loses nothing.
-- Day 0 holds the writers' marks, up to which the others are complete.
CREATE TABLE IF NOT EXISTS summaries (
  day INT NOT NULL,
  body MEDIUMBLOB NOT NULL,
  PRIMARY KEY (day)
) ENGINE = InnoDB, CHARSET = utf8mb4, COLLATE = utf8mb4_bin;

-- The archive: orders of closed years, each with its tickets, their changes and its payments.
CREATE TABLE IF NOT EXISTS cold_orders LIKE orders;
CREATE TABLE IF NOT EXISTS cold_tickets LIKE tickets;
CREATE TABLE IF NOT EXISTS cold_changes LIKE changes;
CREATE TABLE IF NOT EXISTS cold_payments LIKE payments;
