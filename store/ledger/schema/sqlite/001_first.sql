-- Times are Unix microseconds (_us) or milliseconds (_ms), days are yyyymmdd, and money is in minor units.
-- The schemas for MySQL and SQLite have the same tables, columns and keys.

-- +goose Up

-- A dump is loaded table by table, in the order of their names. These two come first and last, and
-- terminals count them up together, so while the first is behind a load is under way, and the ledger is shut.
CREATE TABLE aa_bookend (id INTEGER NOT NULL, beat INTEGER NOT NULL, PRIMARY KEY (id)) STRICT;
CREATE TABLE zz_bookend (id INTEGER NOT NULL, beat INTEGER NOT NULL, PRIMARY KEY (id)) STRICT;

-- One row: the catalog's revision, and any recovery with the terminal that is merging it.
CREATE TABLE meta (
  id INTEGER NOT NULL,
  group_id TEXT NOT NULL,
  first_number INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  epoch INTEGER NOT NULL DEFAULT 0,
  recovering INTEGER NOT NULL DEFAULT 0,
  merger INTEGER NOT NULL DEFAULT 0,
  merger_seen_ms INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) STRICT;

-- The catalog. A large body is cut into parts that fit any server's packet.
CREATE TABLE records (
  kind TEXT NOT NULL,
  id TEXT NOT NULL,
  part INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (kind, id, part)
) STRICT;
CREATE INDEX records_by_revision ON records (revision);

-- A row for each terminal. Only that terminal's transactions and a supervisor's write it.
-- An upgrade first raises the format, which shuts older programs out.
CREATE TABLE fences (
  terminal INTEGER NOT NULL,
  mark INTEGER NOT NULL DEFAULT 0,
  revision INTEGER NOT NULL,
  drawn INTEGER NOT NULL DEFAULT 0,
  replayed INTEGER NOT NULL DEFAULT 0,
  format INTEGER NOT NULL DEFAULT 1,
  PRIMARY KEY (terminal)
) STRICT;

CREATE TABLE presences (
  terminal INTEGER NOT NULL,
  seen_ms INTEGER NOT NULL DEFAULT 0,
  running INTEGER NOT NULL DEFAULT 0,
  mode TEXT NOT NULL DEFAULT '',
  unsynced INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (terminal)
) STRICT;

-- Every entry that has landed, and the tombstones of those that must not.
-- Writer and mark give each writer's entries in the order of their commits.
CREATE TABLE entries (
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  writer INTEGER NOT NULL,
  mark INTEGER NOT NULL,
  day INTEGER NOT NULL,
  order_id INTEGER NOT NULL,
  idempotency_key BLOB,
  request BLOB,
  body BLOB,
  PRIMARY KEY (terminal, seq)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX entries_by_key ON entries (idempotency_key);
CREATE INDEX entries_by_commit ON entries (writer, mark);

-- The register: at most one row for a number. State is 1 issued, 2 reserved or 3 skipped.
CREATE TABLE numbers (
  number INTEGER NOT NULL,
  state INTEGER NOT NULL,
  terminal INTEGER NOT NULL,
  reason TEXT,
  PRIMARY KEY (number)
) STRICT;

-- Where in the register a terminal may have reserved numbers.
CREATE TABLE blocks (
  terminal INTEGER NOT NULL,
  first_number INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  last_number INTEGER NOT NULL,
  PRIMARY KEY (terminal, first_number, seq)
) STRICT, WITHOUT ROWID;

-- One row. Every number up to swept is in the register; those up to target were drawn by target_ms.
CREATE TABLE sweep (
  id INTEGER NOT NULL,
  swept INTEGER NOT NULL,
  target INTEGER NOT NULL,
  target_ms INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) STRICT;

-- A row for each leg of each seat that is not free. Kind is 1 sold, 2 allotted or 3 held.
CREATE TABLE seats (
  departure INTEGER NOT NULL,
  seat INTEGER NOT NULL,
  leg INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  owner INTEGER NOT NULL,
  until_ms INTEGER NOT NULL,
  PRIMARY KEY (departure, seat, leg)
) STRICT, WITHOUT ROWID;

-- Departures whose allotted seats a buyer is waiting for.
CREATE TABLE wants (
  departure INTEGER NOT NULL,
  asked_ms INTEGER NOT NULL,
  PRIMARY KEY (departure)
) STRICT;

CREATE TABLE orders (
  id INTEGER NOT NULL,
  tail INTEGER NOT NULL,
  total INTEGER NOT NULL,
  buyer_name TEXT NOT NULL,
  buyer_phone TEXT NOT NULL,
  pickup_code TEXT NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (id)
) STRICT;
CREATE INDEX orders_by_tail ON orders (tail);

-- Names and phone numbers to find orders by. Orders without any cost nothing here.
CREATE TABLE order_terms (
  term TEXT NOT NULL,
  order_id INTEGER NOT NULL,
  PRIMARY KEY (term, order_id)
) STRICT, WITHOUT ROWID;

-- The entries that have personal data, by the day of their last ride, until it is erased. The ID is random.
CREATE TABLE personal (
  day INTEGER NOT NULL,
  id INTEGER NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  order_id INTEGER NOT NULL,
  PRIMARY KEY (day, id)
) STRICT, WITHOUT ROWID;

-- A pool is shuffled one to one, so a unique place is a code unique in its year.
CREATE TABLE codes (
  pool INTEGER NOT NULL,
  place INTEGER NOT NULL,
  code TEXT NOT NULL,
  order_id INTEGER NOT NULL,
  PRIMARY KEY (pool, place)
) STRICT, WITHOUT ROWID;
CREATE INDEX codes_by_code ON codes (code);

CREATE TABLE collections (
  order_id INTEGER NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (order_id)
) STRICT;

CREATE TABLE tickets (
  number INTEGER NOT NULL,
  order_id INTEGER NOT NULL,
  departure INTEGER NOT NULL,
  from_leg INTEGER NOT NULL,
  to_leg INTEGER NOT NULL,
  seat INTEGER NOT NULL,
  departs_us INTEGER NOT NULL,
  trip TEXT NOT NULL,
  route TEXT NOT NULL,
  carrier TEXT NOT NULL,
  from_stop TEXT NOT NULL,
  to_stop TEXT NOT NULL,
  fare_type TEXT NOT NULL,
  fare INTEGER NOT NULL,
  name TEXT NOT NULL,
  masked_id TEXT NOT NULL,
  rider BLOB,
  replaces INTEGER NOT NULL,
  state TEXT NOT NULL,
  version INTEGER NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (number)
) STRICT;
CREATE INDEX tickets_by_order ON tickets (order_id);
CREATE INDEX tickets_by_departure ON tickets (departure);
CREATE INDEX tickets_by_day ON tickets (day);
CREATE INDEX tickets_by_carrier ON tickets (carrier, order_id);

-- A row for each version of a ticket after its first. The key is the compare-and-set.
-- A move notes the carrier that the ticket had, whose event feed must show it leave.
CREATE TABLE changes (
  number INTEGER NOT NULL,
  version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  refunded INTEGER NOT NULL,
  fee INTEGER NOT NULL,
  moved_from TEXT NOT NULL DEFAULT '',
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (number, version)
) STRICT, WITHOUT ROWID;
CREATE INDEX changes_by_day ON changes (day);

-- One ticket for an ID on a departure of a real-name line.
CREATE TABLE riders (
  departure INTEGER NOT NULL,
  rider BLOB NOT NULL,
  number INTEGER NOT NULL,
  PRIMARY KEY (departure, rider)
) STRICT, WITHOUT ROWID;
CREATE INDEX riders_by_number ON riders (number);

-- Money taken, or paid back where it is negative.
CREATE TABLE payments (
  line INTEGER NOT NULL,
  order_id INTEGER NOT NULL,
  method TEXT NOT NULL,
  amount INTEGER NOT NULL,
  reference TEXT NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (day, terminal, seq, line)
) STRICT, WITHOUT ROWID;

-- The log of who did what. It includes the events of shifts.
CREATE TABLE notes (
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL,
  amount INTEGER NOT NULL,
  approver TEXT NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (day, terminal, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE conflicts (
  id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  number INTEGER NOT NULL,
  amount INTEGER NOT NULL,
  detail TEXT NOT NULL,
  body BLOB,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (id)
) STRICT;

CREATE TABLE settlements (
  conflict_id INTEGER NOT NULL,
  how TEXT NOT NULL,
  PRIMARY KEY (conflict_id)
) STRICT;

-- Entries that terminals have replayed for a recovery, until they are merged.
CREATE TABLE replays (
  id INTEGER NOT NULL,
  doubted INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (id)
) STRICT;

-- Past days added up, for reports. No sale writes here, and emptying the table loses nothing.
-- Day 0 holds the writers' marks, up to which the others are complete.
CREATE TABLE summaries (
  day INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (day)
) STRICT;

-- The archive: orders of closed years, each with its tickets, their changes and its payments.
-- Each table has the same columns, in the same order, as the one that it is named after.
CREATE TABLE cold_orders (
  id INTEGER NOT NULL,
  tail INTEGER NOT NULL,
  total INTEGER NOT NULL,
  buyer_name TEXT NOT NULL,
  buyer_phone TEXT NOT NULL,
  pickup_code TEXT NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (id)
) STRICT;
CREATE INDEX cold_orders_by_tail ON cold_orders (tail);

CREATE TABLE cold_tickets (
  number INTEGER NOT NULL,
  order_id INTEGER NOT NULL,
  departure INTEGER NOT NULL,
  from_leg INTEGER NOT NULL,
  to_leg INTEGER NOT NULL,
  seat INTEGER NOT NULL,
  departs_us INTEGER NOT NULL,
  trip TEXT NOT NULL,
  route TEXT NOT NULL,
  carrier TEXT NOT NULL,
  from_stop TEXT NOT NULL,
  to_stop TEXT NOT NULL,
  fare_type TEXT NOT NULL,
  fare INTEGER NOT NULL,
  name TEXT NOT NULL,
  masked_id TEXT NOT NULL,
  rider BLOB,
  replaces INTEGER NOT NULL,
  state TEXT NOT NULL,
  version INTEGER NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (number)
) STRICT;
CREATE INDEX cold_tickets_by_order ON cold_tickets (order_id);
CREATE INDEX cold_tickets_by_departure ON cold_tickets (departure);
CREATE INDEX cold_tickets_by_day ON cold_tickets (day);
CREATE INDEX cold_tickets_by_carrier ON cold_tickets (carrier, order_id);

CREATE TABLE cold_changes (
  number INTEGER NOT NULL,
  version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  refunded INTEGER NOT NULL,
  fee INTEGER NOT NULL,
  moved_from TEXT NOT NULL DEFAULT '',
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (number, version)
) STRICT, WITHOUT ROWID;
CREATE INDEX cold_changes_by_day ON cold_changes (day);

CREATE TABLE cold_payments (
  line INTEGER NOT NULL,
  order_id INTEGER NOT NULL,
  method TEXT NOT NULL,
  amount INTEGER NOT NULL,
  reference TEXT NOT NULL,
  terminal INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  at_us INTEGER NOT NULL,
  day INTEGER NOT NULL,
  shift INTEGER NOT NULL,
  operator TEXT NOT NULL,
  seller TEXT NOT NULL,
  PRIMARY KEY (day, terminal, seq, line)
) STRICT, WITHOUT ROWID;
