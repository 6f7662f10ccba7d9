TOOLS   := .tools
VENV    := $(TOOLS)/venv/bin
LAKES   := $(TOOLS)/lakes
BENCH   := $(VENV)/python integration/bench
LINTER  := $(TOOLS)/bin/golangci-lint

LINTER_VERSION := 2.12.2

SCALE         ?= 1
TPCH_QUERIES  ?= ../shared/testdata/duckdb/tpch/queries
TPCH_PLANS    ?= ../shared/testdata/substrait-compliance/tpch/plans
TPCDS_QUERIES ?= ../shared/testdata/duckdb/tpcds/queries

# The packages whose goroutines share state.
CONCURRENT := ./internal/memory ./internal/exec/... ./internal/engine/... ./internal/store ./catalog ./reader ./server/... \
	./internal/ingest ./internal/shred

export CGO_ENABLED := 0
# As in a release, so that every target shares one build cache.
export GOFLAGS += -trimpath
export PATH := $(abspath $(TOOLS))/bin:$(PATH)
export FLIGHTD_LEFT_OUT := $(abspath $(TOOLS))/left-out.txt

.PHONY: build tools test test-full test-superset test-delta-spark test-kafka race lint soak fuzz generate editor dist promise
.PHONY: bench bench-peers bench-logs bench-tpch bench-tpch-variants bench-tpcds bench-transport bench-files bench-s3
.PHONY: bench-shredded bench-ingest bench-scaling

build:
	go build -o flightd ./cmd/flightd

tools: $(VENV)/installed $(TOOLS)/writers/bin/installed $(TOOLS)/bin/weed

PIP = $(@D)/pip install --quiet --disable-pip-version-check

define install-python
	python3 -m venv $(dir $(@D))
	$(PIP) --requirement $<
endef

# flightsql-dbapi pins an old SQLAlchemy for a dialect that the tests do not use.
$(VENV)/installed: integration/requirements.txt
	$(install-python)
	$(PIP) --no-deps flightsql-dbapi==0.2.2
	touch $@

$(VENV)/bench-installed: integration/bench/requirements.txt $(VENV)/installed
	$(PIP) --requirement $<
	touch $@

# The writers of table formats pin older libraries, so they live apart.
$(TOOLS)/writers/bin/installed: integration/writers/requirements.txt
	$(install-python)
	touch $@

conda = micromamba create --quiet --yes --prefix $(abspath $(TOOLS))/$(@F) --channel conda-forge $(1) && \
	mkdir -p $(@D) && ln -sf ../$(@F)/bin/$(@F) $@

# SeaweedFS is the S3 server of the tests. Without micromamba they are left out.
$(TOOLS)/bin/weed:
	if command -v micromamba >/dev/null; then $(call conda,seaweedfs=4.18); fi

# Building the linter takes minutes, so a package is preferred.
$(LINTER):
	if command -v micromamba >/dev/null; then $(call conda,golangci-lint=$(LINTER_VERSION)); \
	else GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION); fi

test: build tools
	@rm -f $(FLIGHTD_LEFT_OUT)
	go test -timeout 60m ./...
	$(VENV)/pytest --numprocesses 2 --dist loadfile
	@if [ -f $(FLIGHTD_LEFT_OUT) ]; then echo "Left out:"; sort -u $(FLIGHTD_LEFT_OUT); fi

test-full:
	FLIGHTD_TEST_FULL=1 $(MAKE) test

test-superset: build tools
	python3 -m venv $(TOOLS)/superset
	$(TOOLS)/superset/bin/pip install --quiet apache-superset==6.1.0 rich cachetools flask-caching==2.3.1 ./clients/python
	FLIGHTD_SUPERSET=$(abspath $(TOOLS))/superset $(VENV)/pytest integration/test_superset.py

# Delta's connector is not built for the newest Spark.
test-delta-spark: build tools
	python3 -m venv $(TOOLS)/delta-spark
	$(TOOLS)/delta-spark/bin/pip install --quiet pyspark==4.2.0
	FLIGHTD_DELTA_SPARK=$(abspath $(TOOLS))/delta-spark $(VENV)/pytest integration/test_write_tables.py -k spark

test-kafka: build
	mvn --quiet --batch-mode --file integration/ingest dependency:copy-dependencies -DoutputDirectory=$(abspath $(TOOLS))/kafka
	FLIGHTD_KAFKA_JARS=$(abspath $(TOOLS))/kafka go test -count 1 ./integration/ingest

generate:
	go test ./internal/function -run TestDocs -update
	go test ./substrait -run TestExtensionFile -update

# The console's editor is kept built, so that `go build` needs no Node.js.
editor:
	cd server/internal/console/editor && npm ci --ignore-scripts && npm run build

dist: tools
	PYTHON=$(VENV)/python packaging/dist.sh

soak: build
	go run ./integration/soak -flightd ./flightd $(ARGS)

# Records new exported names, flags and settings, which must then stay for good.
promise: tools
	FLIGHTD_PROMISE=1 go test -count 1 -run Promised ./integration ./cmd/flightd

fuzz:
	integration/fuzz.sh $(FUZZ_TIME)

race: tools
	CGO_ENABLED=1 go test -race -short $(CONCURRENT)

lint: tools $(LINTER)
	$(LINTER) run
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy integration/bench/*.py
	MYPYPATH=integration $(VENV)/mypy --explicit-package-bases --exclude integration/bench integration
	$(VENV)/mypy clients/python/src clients/examples

# Benchmarks. Run nothing else meanwhile. ARGS go to the script, as in ARGS="--only key_1".
bench: build $(VENV)/bench-installed $(LAKES)/maps
	$(BENCH)/versus.py maps $(LAKES)/maps --flightd ./flightd $(ARGS)

bench-peers: build $(VENV)/bench-installed $(LAKES)/maps
	$(BENCH)/versus.py maps $(LAKES)/maps --flightd ./flightd --peer datafusion --peer polars --peer chdb $(ARGS)

bench-logs: build $(LAKES)/logs
	$(BENCH)/versus.py sql $(LAKES)/logs --queries $(LAKES)/logs/_queries --flightd ./flightd $(ARGS)

bench-tpch: build $(LAKES)/tpch$(SCALE)
	$(BENCH)/versus.py sql $(LAKES)/tpch$(SCALE) --queries $(TPCH_QUERIES) --flightd ./flightd $(ARGS)

bench-tpch-variants: build $(LAKES)/tpch1 $(LAKES)/tpch10
	$(BENCH)/tpch_variants.py $(LAKES)/tpch1 --queries $(TPCH_QUERIES) --plans $(TPCH_PLANS) --larger $(LAKES)/tpch10 --flightd ./flightd $(ARGS)

bench-tpcds: build $(LAKES)/tpcds
	$(BENCH)/versus.py sql $(LAKES)/tpcds --queries $(TPCDS_QUERIES) --ties --flightd ./flightd $(ARGS)

bench-transport: build $(LAKES)/tpch1
	$(BENCH)/transport.py $(LAKES)/tpch1 --flightd ./flightd

bench-files: build tools
	$(BENCH)/many_files.py --flightd ./flightd

bench-s3: build tools $(LAKES)/maps
	$(BENCH)/object_store.py $(LAKES)/maps --flightd ./flightd --weed $(abspath $(TOOLS))/bin/weed --writers $(TOOLS)/writers/bin/python

bench-shredded: build tools $(LAKES)/maps
	$(BENCH)/shredded.py $(LAKES)/maps --flightd ./flightd --writers $(TOOLS)/writers/bin/python $(ARGS)

bench-ingest: build tools
	$(BENCH)/json_ingest.py $(LAKES)/ingest --flightd ./flightd $(ARGS)

bench-scaling: build $(LAKES)/maps10
	$(BENCH)/spark_reads.py $(LAKES)/maps10 --flightd ./flightd
	$(BENCH)/scaling.py replicas $(LAKES)/maps10 --flightd ./flightd
	$(BENCH)/scaling.py planning --flightd ./flightd

$(LAKES)/maps10: | $(VENV)/installed
	$(BENCH)/make_map_lake.py --scale 10 $@.partial && mv $@.partial $@

$(LAKES)/maps: | $(VENV)/installed
	$(BENCH)/make_map_lake.py $@.partial && mv $@.partial $@

$(LAKES)/logs: | $(VENV)/installed
	$(BENCH)/make_log_lake.py $@.partial && mv $@.partial $@

$(LAKES)/tpcds: | $(VENV)/bench-installed
	$(VENV)/tpcgen-cli tpcds parquet --scale-factor 1 --output-dir $@.partial && mv $@.partial $@

$(LAKES)/tpch%: | $(VENV)/installed
	$(VENV)/tpchgen-cli parquet --scale-factor $* --output-dir $@.partial && mv $@.partial $@
