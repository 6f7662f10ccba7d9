TOOLS   := .tools
VENV    := $(TOOLS)/venv/bin
LAKES   := $(TOOLS)/lakes
BENCH   := $(VENV)/python integration/bench
LINTER  := $(TOOLS)/bin/golangci-lint

# The packages whose goroutines share state.
CONCURRENT := ./internal/memory ./internal/exec/... ./internal/engine ./reader ./server/...

export CGO_ENABLED := 0
export FLIGHTD_LEFT_OUT := $(abspath $(TOOLS))/left-out.txt

.PHONY: build tools test test-full race lint bench bench-maps bench-tpch bench-logs bench-wire

build:
	go build -o flightd ./cmd/flightd

tools: $(VENV)/installed

$(VENV)/installed: integration/requirements.txt
	python3 -m venv $(TOOLS)/venv
	$(VENV)/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

$(LINTER):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

test: build tools
	@rm -f $(FLIGHTD_LEFT_OUT)
	go test -timeout 60m ./...
	$(VENV)/pytest
	@if [ -f $(FLIGHTD_LEFT_OUT) ]; then echo "Left out:"; sort -u $(FLIGHTD_LEFT_OUT); fi

test-full:
	FLIGHTD_TEST_FULL=1 $(MAKE) test

race: tools
	CGO_ENABLED=1 go test -race -short $(CONCURRENT)

lint: tools $(LINTER)
	$(LINTER) run
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	MYPYPATH=integration/bench $(VENV)/mypy integration/bench/*.py

bench: bench-maps

bench-maps: build $(LAKES)/maps
	$(BENCH)/versus.py maps $(LAKES)/maps --flightd ./flightd $(ARGS)

$(LAKES)/maps: | tools
	$(BENCH)/make_map_lake.py $@.partial && mv $@.partial $@
