# Short names for the CMake presets. Missing packages are installed; INSTALL=no only prints how.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
export INSTALL CMAKE_PREFIX_PATH JOBS
# Unexpanded, since a regular expression may have a dollar sign.
unexport FILTER PEERS
export BENCH_FILTER := $(value FILTER)
export BENCH_PEERS := $(value PEERS)
MAKEFLAGS += --no-print-directory

build = echo "Building in $(firstword $(2))/" && \
        cmake --preset $(1) --no-warn-unused-cli $(CMAKE_FLAGS) >/dev/null && \
        sh scripts/quietly.sh cmake --build $(2) -j $(JOBS)
ctest = echo "Testing in $(firstword $(1))/" && \
        sh scripts/quietly.sh ctest --test-dir $(1) -j $(JOBS) --output-on-failure --no-tests=error

.PHONY: all adapters demo web-demo served-page serve \
        dist docs test test-api test-data test-transcript test-platforms \
        test-windows-udp test-packages test-web test-bench sanitize sanitize-gcc sanitize-clang sanitize-threads fuzz \
        coverage lint-peers lint lint-quick lint-tidy lint-analyzer format bench clean
.NOTPARALLEL:

all:
	@sh scripts/need.sh build
	@$(call build,release,build)

adapters:
	@sh scripts/need.sh build adapters
	@$(call build,adapters,build)

demo: all
	build/firkin demo

web-demo:
	@sh scripts/need.sh python wasm
	@sh scripts/web_page.sh match build/web-demo
	@echo "Open build/web-demo/index.html"

served-page:
	@sh scripts/need.sh python wasm
	@sh scripts/web_page.sh online build/served-page

serve: adapters served-page
	@exec build/ships_server --page build/served-page $(ARGS)

dist: adapters
	@sh scripts/need.sh python dist
	@sh scripts/dist.sh build

docs:
	@sh scripts/need.sh python docs
	@python3 -B scripts/reference.py build/reference

test:
	@sh scripts/need.sh build adapters test
	@$(call build,test,build/test)
	@$(call ctest,build/test)

test-api: all
	@sh scripts/need.sh adapters test api
	@python3 tests/api/surface.py
	@python3 tests/api/macros.py
	@sh bench/link_size.sh build/libfirkin.a

test-data:
	@sh scripts/need.sh build adapters test data
	@$(call build,test,build/test --target real_data test_codec_inspect)
	@build/test/tests/real_data
	@sh tests/comma_locale.sh build/test/tests/test_codec_inspect

test-transcript: SUITES = OFF
test-platforms: SUITES = ON
test-transcript test-platforms:
	@sh scripts/need.sh build adapters test wasm platforms
	@$(call build,test,build/test --target transcript traveller)
	@SUITES=$(SUITES) sh tests/platforms/run.sh build/test/tests

test-windows-udp:
	@sh scripts/need.sh build platforms
	@sh tests/adapters/windows.sh

test-packages: dist
	@sh scripts/need.sh test packages platforms wasm
	@sh tests/packages/run.sh build/dist

node_modules: package-lock.json
	@sh scripts/need.sh npm
	@npm ci --no-audit --no-fund --ignore-scripts

test-web: web-demo served-page adapters node_modules
	@sh scripts/need.sh browser
	@node tests/tools/web/demo.mjs build/web-demo/index.html build/web-demo/screenshot.png
	@node tests/tools/web/online.mjs build build/served-page

# So that the code for these two peers is checked as well. The lint preset names the same directory.
LINT_PEERS = $(CURDIR)/build/lint-peers
lint-peers:
	@sh scripts/peers.sh "$(LINT_PEERS)" entt unordered_dense

# No figure is judged here, but the harness checks every contender's results.
test-bench: lint-peers
	@sh scripts/need.sh build adapters bench
	@$(call build,bench -B build/smoke "-DCMAKE_PREFIX_PATH=$(LINT_PEERS)",build/smoke)
	@build/smoke/firkin_bench SMOKE=yes >build/smoke/results.tsv
	@CHART=build/smoke/chart.svg sh bench/report.sh build/smoke/results.tsv >build/smoke/report.md

sanitize: sanitize-gcc sanitize-clang sanitize-threads

sanitize-gcc sanitize-clang:
	@sh scripts/need.sh build adapters test sanitize
	@$(call build,$@,build/$@)
	@$(call ctest,build/$@)

THREADED = 'watched/(batches|readers|writers)'
sanitize-threads:
	@sh scripts/need.sh build adapters test sanitize
	@$(call build,sanitize-threads,build/sanitize-threads --target test_watched_readers \
	        test_watched_batches test_watched_writers)
	@$(call ctest,build/sanitize-threads -R $(THREADED))

fuzz:
	@sh scripts/need.sh build adapters test sanitize
	@$(call build,fuzz,build/fuzz --target fuzzers)
	@sh fuzz/run.sh build/fuzz $(TARGETS)

# Threads would race on the counters.
coverage:
	@sh scripts/need.sh build adapters test coverage
	@$(call build,coverage,build/coverage)
	@find build/coverage -name '*.gcda' -delete
	@$(call ctest,build/coverage -E $(THREADED))
	@gcovr --config scripts/gcovr.cfg -r . build/coverage

lint: lint-quick lint-tidy

lint-quick: node_modules
	@sh scripts/need.sh lint
	@bash scripts/lint.sh quick

lint-tidy lint-analyzer: lint-peers
	@sh scripts/need.sh build adapters test sanitize bench lint
	@bash scripts/lint.sh $(@:lint-%=%)

format:
	@sh scripts/need.sh lint
	@bash scripts/lint.sh format

bench: CMAKE_PREFIX_PATH := $(or $(CMAKE_PREFIX_PATH),$(CURDIR)/build/peers)
bench: all
	@sh scripts/need.sh build adapters bench python
	@[ "$$CMAKE_PREFIX_PATH" != "$(CURDIR)/build/peers" ] || \
	    sh scripts/peers.sh "$$CMAKE_PREFIX_PATH" libboost-headers libabseil unordered_dense entt
	@sh bench/run.sh "FILTER=$$BENCH_FILTER" "PEERS=$$BENCH_PEERS" "SIZES=$(SIZES)" \
	    "EFFORT=$(EFFORT)" "HUGE_PAGES=$(HUGE_PAGES)" "SMOKE=$(SMOKE)"

clean:
	rm -rf build node_modules
