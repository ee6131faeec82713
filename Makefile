# `make` builds build/perfsweep and installs nothing. `make demo` and `make test` first install the
# system packages that they lack, and say which.

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
ROCM_PATH ?= $(firstword $(wildcard /opt/rocm) /usr)
CUDA_PATH ?= $(firstword $(wildcard /usr/local/cuda) /usr)
VERSION := $(shell sed -n 's/.*PERFSWEEP_VERSION "\(.*\)"/\1/p' runner/base/base.h)
JOBS := $(shell nproc)

LUA := $(firstword $(foreach name,lua5.4 lua-5.4 lua,$(shell pkg-config --exists $(name) 2>/dev/null && echo $(name))) lua5.4)
MSGPACK := $(if $(shell pkg-config --exists msgpack-c 2>/dev/null && echo yes),msgpack-c,msgpack)
PACKAGES := gio-2.0 gmodule-no-export-2.0 json-c libffi sqlite3 yaml-0.1 $(LUA) $(MSGPACK)
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lcsv -lm
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wno-missing-field-initializers $(WERROR)
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -Irunner -Iinclude $(WARNINGS)
# The target is named through the variable, so its headers count however BUILD is spelt next time.
DEPENDENCIES = -MMD -MP -MT '$$(BUILD)/$(@:$(BUILD)/%=%)'

SOURCES := $(wildcard runner/*.c runner/*/*.c runner/report/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/resources.o
RESOURCES := $(sort $(wildcard lua/perfsweep/*.lua lua/perfsweep/*/*.lua include/perfsweep/* kernels/* python/*.py reports/* suites/starter/* suites/selftest/*))
# A side's process is a program of its own, which perfsweep carries inside it.
SIDE_FILES := side-process stored-libraries.so
SIDE_SOURCES := $(wildcard runner/launch/*.c) runner/device/cpu.c $(filter-out %/stored_libraries.c,$(wildcard runner/launch/side/*.c))
SIDE_FLAGS = $(BASE_FLAGS) $(CPPFLAGS) $(filter-out -fsanitize% -fno-sanitize% -g,$(CFLAGS)) $(LDFLAGS)

.PHONY: all check-packages clean install uninstall dist deb demo test test-all run-tests bench fuzz lint format hip-nvidia
.DELETE_ON_ERROR:
all: $(BUILD)/perfsweep

include scripts/modules.mk

$(BUILD)/perfsweep: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c | check-packages
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(PACKAGE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(DEPENDENCIES) -c -o $@ $<

$(BUILD)/side-process: $(SIDE_SOURCES) $(wildcard runner/launch/*.h runner/launch/side/*.h include/perfsweep/library.h) $(BINDING_HEADERS) | check-packages
	@mkdir -p $(@D)
	$(CC) $(SIDE_FLAGS) -fvisibility=hidden -rdynamic -o $@ $(SIDE_SOURCES) $(shell pkg-config --cflags --libs libffi) -pthread -ldl -lm

$(BUILD)/stored-libraries.so: runner/launch/side/stored_libraries.c
	@mkdir -p $(@D)
	$(CC) $(SIDE_FLAGS) -fPIC -shared -o $@ $<

$(BUILD)/resources.o: $(RESOURCES) $(SIDE_FILES:%=$(BUILD)/%) | check-packages
	@mkdir -p $(@D)
	@printf '<gresources><gresource prefix="/perfsweep">%s</gresource></gresources>\n' \
		'$(patsubst %,<file>%</file>,$(RESOURCES) $(SIDE_FILES))' >$(BUILD)/resources.xml
	glib-compile-resources --generate-source --sourcedir=. --sourcedir=$(BUILD) --target=$(BUILD)/resources.c $(BUILD)/resources.xml
	$(CC) $(PACKAGE_CFLAGS) $(CFLAGS) -c -o $@ $(BUILD)/resources.c

check-packages:
	@pkg-config --exists $(PACKAGES) 2>/dev/null || \
		{ echo "Libraries are missing. 'scripts/install-packages build' installs them."; exit 1; }

$(BUILD)/perfsweep.1: $(BUILD)/perfsweep scripts/man-page
	scripts/man-page $< >$@

SHARE = $(DESTDIR)$(PREFIX)/share
install: all $(BUILD)/perfsweep.1
	install -D $(BUILD)/perfsweep "$(DESTDIR)$(PREFIX)/bin/perfsweep"
	$(if $(MODULES),install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/perfsweep" $(MODULES))
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/perfsweep" include/perfsweep/*
	install -D -m 644 -t "$(SHARE)/man/man1" $(BUILD)/perfsweep.1
	install -D -m 644 scripts/completion.bash "$(SHARE)/bash-completion/completions/perfsweep"
	find lua suites -type f -exec install -D -m 644 {} "$(SHARE)/perfsweep/{}" ';'
	find README.md CHANGELOG.md LICENSE docs -type f -exec install -D -m 644 {} "$(SHARE)/doc/perfsweep/{}" ';'

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/perfsweep include/perfsweep lib/perfsweep share/perfsweep \
		share/doc/perfsweep share/man/man1/perfsweep.1 share/bash-completion/completions/perfsweep

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=perfsweep-$(VERSION)/ -o $(BUILD)/perfsweep-$(VERSION).tar.gz HEAD

deb:
	rm -rf $(BUILD)/deb
	$(MAKE) --no-print-directory -s -j$(JOBS) install DESTDIR=$(abspath $(BUILD))/deb PREFIX=/usr
	scripts/make-deb $(BUILD)/deb $(VERSION) $(BUILD)/perfsweep_$(VERSION).deb

clean:
	rm -rf $(BUILD)

# These run make again, because what it finds depends on the packages just installed.
demo:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory -s -j$(JOBS) all
	@scripts/demo $(BUILD)/perfsweep $(BUILD)/demo

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory -s -j$(JOBS) run-tests TESTS="tests/unit tests/cli tests/gpu"

test-all:
	@scripts/install-packages build test integration
	@$(MAKE) --no-print-directory -s -j$(JOBS) run-tests TESTS="tests/integration"

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

$(UNIT_TESTS): %: %.o $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

run-tests: all $(UNIT_TESTS)
	PERFSWEEP=$(abspath $(BUILD))/perfsweep pytest -q -rs $(TESTS)

bench: all
	PERFSWEEP=$(abspath $(BUILD))/perfsweep tests/bench/bench.py $(BENCH)

# Needs clang. Files in $(BUILD)/fuzz/NAME-corpus are its seeds.
FUZZ_SECONDS ?= 60
fuzz:
	$(MAKE) -s -j$(JOBS) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' run-fuzzers

$(BUILD)/%-fuzzer: $(BUILD)/tests/fuzz/%.o $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBS)

fuzz-%: $(BUILD)/%-fuzzer
	@mkdir -p $(BUILD)/$*-corpus
	$< $(BUILD)/$*-corpus -max_total_time=$(FUZZ_SECONDS) -max_len=2000 -timeout=20 -artifact_prefix=$(BUILD)/ 2>$(BUILD)/$*.log

run-fuzzers: fuzz-imports fuzz-shapes

lint:
	@scripts/lint $(BASE_FLAGS) $(PACKAGE_CFLAGS)

format:
	@scripts/lint --format

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
