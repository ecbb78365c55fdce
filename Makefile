MAKEFLAGS += --no-builtin-rules
PIPELINE ?= demo
AFFINAGE := node dist/cli/main.js
TSX := node --import tsx
SOURCES := $(shell find api cli demo engine lib report schemas stages -name '*.ts' -o -name '*.py')
INSTALLED := node_modules/.package-lock.json
BUILT := dist/.built
GPU_FOLDER := bench/.gpu-check
GPU_ARCHIVE := $(GPU_FOLDER)/gpu-check.tar.xz

# What DATA=dir gives each recipe. SET='--set name=value' adds to it.
ifdef DATA
CRAWL := --set 'files=$(DATA)/crawl/*.warc.wet.gz' --set 'detector=$(DATA)/models/lid.176.ftz'
DATA_demo := $(CRAWL) --set 'treebank=$(DATA)/ud/sequoia'
DATA_oscar := $(CRAWL)
DATA_ccnet := $(CRAWL) --set 'reference=$(DATA)/wiki/wikipedia-fr-*.jsonl.gz' --set reference-reader=read
DATA_fineweb2 := --set 'files=[$(DATA)/html/*.warc.gz, $(DATA)/wet/*.warc.gz]' --set 'detector=$(DATA)/models/lid.176.ftz'
DATA_study := --set 'data=$(DATA)' --processes $(shell nproc)
DATA_wikipedia := --set 'files=$(DATA)/wiki/*-head.xml'
all: export AFFINAGE_FINEWEB2_CONFIGS ?= $(DATA)/fineweb-2
else
NEEDS_demo := artifacts/demo/crawl
endif

.PHONY: all build lint test test-long test-docs test-report test-paper test-release test-package test-faults test-pytorch test-s3 test-slurm gpu-check gpu-check-archive conformance bench results

all: build $(NEEDS_$(PIPELINE))
	$(AFFINAGE) run $(PIPELINE) --report $(DATA_$(PIPELINE)) $(SET)

build: $(BUILT)

lint: $(INSTALLED)
	npx biome ci --error-on-warnings .

# Compiling is the type check.
test: build lint
	$(AFFINAGE) setup
	tests/support/with-chromium.sh $(TSX) tests/run.ts $(ONLY)

test-long: build
	$(AFFINAGE) setup
	$(TSX) tests/run.ts .long.ts

test-docs: build
	$(AFFINAGE) setup
	$(TSX) tests/run.ts docs.slow

test-report: build
	$(AFFINAGE) setup
	tests/support/with-chromium.sh tests/support/with-latex.sh $(TSX) tests/run.ts report.slow

test-paper: build
	$(AFFINAGE) setup
	$(TSX) tests/run.ts paper.slow compare.slow

test-release: build
	$(AFFINAGE) setup
	$(AFFINAGE) setup --runtime pytorch
	ONLY='$(ONLY)' $(TSX) tests/run.ts release.slow

test-faults: build
	$(TSX) tests/run.ts faults.slow

test-package: build
	$(TSX) tests/run.ts package.slow

test-pytorch: build
	$(AFFINAGE) setup
	$(AFFINAGE) setup --runtime pytorch
	scripts/check-python.sh
	$(TSX) tests/run.ts tests/pytorch/$(ONLY)

test-s3: build
	tests/support/with-s3.sh $(TSX) tests/run.ts tests/s3/$(ONLY)

test-slurm: build
	$(AFFINAGE) setup --runtime pytorch
	tests/support/with-slurm.sh $(TSX) tests/run.ts slurm.slow

ifneq ($(shell command -v node),)
gpu-check: build
	$(AFFINAGE) setup --runtime pytorch
	DEVICE='$(DEVICE)' ONLY='$(ONLY)' $(TSX) bench/gpu/run.ts
else
# A machine with no Node runs the archive that another one has made.
gpu-check:
	@test -e $(GPU_ARCHIVE) || { echo 'There is no Node. Bring $(GPU_ARCHIVE) from "make gpu-check-archive".'; exit 1; }
	rm -rf $(GPU_FOLDER)/gpu-check
	tar -xJf $(GPU_ARCHIVE) -C $(GPU_FOLDER)
	DEVICE='$(DEVICE)' ONLY='$(ONLY)' $(GPU_FOLDER)/gpu-check/run
endif

gpu-check-archive: build
	$(TSX) bench/gpu/pack.ts $(GPU_ARCHIVE)

conformance: build
	bench/setup-peers.sh
	DATA='$(or $(DATA),../shared/data)' $(TSX) bench/conformance/run.ts $(ONLY)

bench: build
	bench/setup-peers.sh
	DATA='$(or $(DATA),../shared/data)' REPEATS='$(REPEATS)' $(TSX) bench/speed/run.ts $(ONLY)

results: build
	$(TSX) bench/results/write.ts --set 'data=$(DATA)' $(SET)

$(INSTALLED): package-lock.json
	npm ci

$(BUILT): $(INSTALLED) $(SOURCES) tsconfig.json
	npm run --silent build
	touch $@

artifacts/demo/crawl: | $(BUILT)
	node dist/demo/build-crawl.js artifacts/demo
