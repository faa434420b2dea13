version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - intrange
    - lll
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    lll:
      line-length: 120
      tab-width: 4
    gocognit:
      min-complexity: 30
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB,*rapid.T"}]
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
    # The import table. Each row lists the packages of this module that its files may import.
    depguard:
      rules:
        leaves: &import-row
          list-mode: lax
          deny: [{pkg: wicket/, desc: see the import table in .golangci.yml}]
          files: [
            "${base-path}/station/{batch,clock,i18n,seating,timetable,wakeup,webhookurl}/*.go",
            "${base-path}/station/internal/**", "!$test",
          ]
          allow: [wicket/station$]
        storage:
          <<: *import-row
          files: ["${base-path}/station/{storage,stock}/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/internal, wicket/station/seating,
          ]
        breaker:
          <<: *import-row
          files: ["${base-path}/station/breaker/*.go", "!$test"]
          allow: [wicket/station$, wicket/station/internal, wicket/station/storage]
        catalog:
          <<: *import-row
          files: ["${base-path}/station/catalog/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/internal, wicket/station/seating, wicket/station/timetable,
          ]
        rules:
          <<: *import-row
          files: ["${base-path}/station/{ticketing,edition,feed,sample}/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/catalog, wicket/station/i18n, wicket/station/internal,
            wicket/station/seating, wicket/station/storage, wicket/station/ticketing, wicket/station/timetable,
          ]
        peer:
          <<: *import-row
          files: ["${base-path}/station/peer/*.go", "!$test"]
          allow: [wicket/station$, wicket/station/catalog, wicket/station/wakeup]
        client:
          <<: *import-row
          files: ["${base-path}/station/client/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/batch, wicket/station/breaker, wicket/station/catalog,
            wicket/station/clock, wicket/station/internal, wicket/station/peer, wicket/station/seating,
            wicket/station/storage,
          ]
        transfer:
          <<: *import-row
          files: ["${base-path}/station/transfer/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/client, wicket/station/commit, wicket/station/peer, wicket/station/stock,
          ]
        query:
          <<: *import-row
          files: ["${base-path}/station/{query,auth}/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/batch, wicket/station/catalog, wicket/station/client,
            wicket/station/internal, wicket/station/peer, wicket/station/seating, wicket/station/stock,
            wicket/station/storage, wicket/station/ticketing, wicket/station/timetable, wicket/station/transfer,
          ]
        commit:
          <<: *import-row
          files: ["${base-path}/station/commit/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/internal, wicket/station/batch, wicket/station/client,
            wicket/station/stock, wicket/station/storage, wicket/station/wakeup,
          ]
        allocator:
          <<: *import-row
          files: ["${base-path}/station/allocator/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/batch, wicket/station/breaker, wicket/station/catalog,
            wicket/station/client, wicket/station/commit, wicket/station/internal, wicket/station/seating,
            wicket/station/stock, wicket/station/storage, wicket/station/transfer, wicket/station/wakeup,
          ]
        pos:
          <<: *import-row
          files: ["${base-path}/station/pos/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/internal, wicket/station/allocator, wicket/station/batch,
            wicket/station/catalog, wicket/station/client, wicket/station/commit, wicket/station/peer, wicket/station/query,
            wicket/station/seating, wicket/station/stock, wicket/station/storage,
            wicket/station/ticketing, wicket/station/wakeup,
            wicket/station/transfer,
          ]
        admin:
          <<: *import-row
          files: ["${base-path}/station/admin/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/catalog, wicket/station/client, wicket/station/edition,
            wicket/station/feed, wicket/station/i18n, wicket/station/internal, wicket/station/peer,
            wicket/station/query, wicket/station/seating, wicket/station/storage, wicket/station/ticketing,
            wicket/station/timetable, wicket/station/webhookurl,
          ]
        reports:
          <<: *import-row
          files: ["${base-path}/station/{report,complaint}/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/internal, wicket/station/admin, wicket/station/catalog,
            wicket/station/client, wicket/station/query, wicket/station/report, wicket/station/timetable,
          ]
        sync:
          <<: *import-row
          files: ["${base-path}/sync/*/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/admin, wicket/station/allocator, wicket/station/breaker,
            wicket/station/catalog, wicket/station/client, wicket/station/commit, wicket/station/internal,
            wicket/station/peer, wicket/station/query, wicket/station/seating, wicket/station/stock,
            wicket/station/storage, wicket/station/timetable, wicket/station/transfer, wicket/station/wakeup,
            wicket/station/webhookurl, wicket/sync/,
          ]
        store:
          <<: *import-row
          files: ["${base-path}/store/{journal,ledger,redisstore,sqldb,internal/*}/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/internal, wicket/station/batch, wicket/station/report,
            wicket/station/seating, wicket/station/storage, wicket/store/internal, wicket/store/sqldb,
          ]
        interfaces:
          <<: *import-row
          files: ["${base-path}/{tui,tui/*,tui/*/*,cmd/internal/httpapi}/*.go", "!$test"]
          allow: [
            wicket/station$, wicket/station/admin, wicket/station/auth, wicket/station/catalog,
            wicket/station/complaint, wicket/station/edition, wicket/station/feed, wicket/station/i18n,
            wicket/station/internal, wicket/station/pos, wicket/station/query, wicket/station/report,
            wicket/station/seating, wicket/station/storage, wicket/station/ticketing, wicket/station/timetable,
            wicket/tui,
          ]
        model:
          files: ["${base-path}/station/*.go", "!$test"]
          deny:
            - {pkg: wicket/, desc: the model imports no other package of this module}
            - {pkg: os, desc: the model does no I/O}
            - {pkg: net, desc: the model does no I/O}
            - {pkg: context, desc: the model does no I/O}
        drivers:
          files: ["${base-path}/{station,sync,tui}/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: drivers belong in store}
            - {pkg: github.com/go-sql-driver, desc: drivers belong in store}
            - {pkg: github.com/redis, desc: drivers belong in store}
            - {pkg: modernc.org/sqlite, desc: drivers belong in store}
        product:
          files: ["${base-path}/cmd/{wicket,internal}/**", "!$test"]
          deny:
            - {pkg: wicket/store/testserver, desc: test servers stay out of the product}
            - {pkg: wicket/cmd/wickettest, desc: test clusters stay out of the product}
            - {pkg: wicket/station/storage/storagetest, desc: scripted stores stay out of the product}
  exclusions:
    rules:
      # A struct tag cannot be split, and these are the text of the OpenAPI document.
      - {linters: [lll], source: ' (doc|enum):"'}
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
