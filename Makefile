# ARGS goes to the program behind a target, as in: make drill ARGS='--seed 7'

# The ledger of `make drill` and `make servers`: mysql, mariadb, galera or group-replication.
ENGINE = mysql
INSTALL_ENGINE = $(if $(filter galera group-replication,$(ENGINE)),install-clusters,install-servers)

.PHONY: run build dist test test-race test-short lint bench drill servers install-servers
.PHONY: install-clusters test-galera test-group-replication test-spider shards

# The ticket window, on a sample group of stations.
run:
	go run ./cmd/wicket demo $(ARGS)

build:
	go build -o bin/ ./cmd/...

# Static programs, Debian packages and checksums, in dist/. For one platform: make dist ARGS=linux/amd64
dist:
	.ci/dist $(ARGS)

# Most tests wait on servers of their own, so more run at once than a small machine has cores.
# `make lint` runs go vet, so the tests do not run it again.
TEST = go test -vet=off -p 2 -parallel 5 -timeout 30m $(ARGS)

# The race detector's pause at exit would add a second to every command that a test runs.
# SQLite is translated C with its own locks, and runs many times slower if the detector instruments it.
# Its driver must stay instrumented, because the linker may use the driver's copies of generic code from sync.
RACE_TEST = GORACE=atexit_sleep_ms=0 $(TEST) -race -gcflags='modernc.org/sqlite/lib=-race=false'
CONCURRENT_PACKAGES = $(addprefix ./station/,allocator batch breaker client commit peer pos stock) ./sync/recovery

# Every test, and then those of concurrent code again with the race detector.
test: install-servers
	$(TEST) ./...
	$(RACE_TEST) $(CONCURRENT_PACKAGES)
	$(RACE_TEST) -run 'Concurrent|Transfer|Standby' ./cmd/internal/integration

# Every test with the race detector, also in the programs that the fault drill runs.
test-race: install-servers
	$(RACE_TEST) ./...

# The tests that need no server.
test-short:
	go test -short $(ARGS) ./...

lint:
	go vet ./...
	lint="$$(.ci/install lint)" && "$$lint" run $(ARGS) ./...

# Wicket against the textbook recipe.
bench: install-servers
	go run ./cmd/wicketlab bench $(ARGS)

# Sells while servers and terminals fail, then checks what buyers were told against the ledger.
drill: $(INSTALL_ENGINE)
	go run ./cmd/wicketlab drill --engine $(ENGINE) $(ARGS)

# A local Redis and MySQL, for trying several windows.
servers: $(INSTALL_ENGINE)
	go run ./cmd/wicketlab servers --engine $(ENGINE) $(ARGS)

# The ledger's tests and the failover tests, on three nodes.
test-galera test-group-replication: install-clusters
	WICKET_TEST_CLUSTER=$(@:test-%=%) go test -count 1 -p 1 -timeout 30m $(ARGS) ./store/ledger ./cmd/wicketlab

# The archive on a Spider head and two shards.
test-spider: install-clusters
	WICKET_TEST_CLUSTER=spider go test -count 1 -p 1 -timeout 30m -run Shard $(ARGS) ./store/ledger ./cmd/wicketlab

# The same on a million archived orders, with the time of each step.
shards: install-clusters
	go run ./cmd/wicketlab shards $(ARGS)

install-servers:
	@.ci/install servers

install-clusters:
	@.ci/install clusters
