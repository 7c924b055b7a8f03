# libFuzzer runs of the readers, under ASan and UBSan. `make -j3 fuzz` runs the three at once.
# Each keeps its corpus, its log and any failing input in $(BUILD)/fuzz/TARGET.
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= config sector_list antenna_file
FUZZ_CC ?= clang

FUZZ_DIR := $(BUILD)/fuzz
FUZZ_FLAGS = -std=c11 $(INCLUDES) $(WARNINGS) -O1 -g $(EXACT) \
             -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all
FUZZ_SOURCES_config := $(wildcard src/base/*.c src/config/*.c)
FUZZ_SOURCES_sector_list := $(FUZZ_SOURCES_config) $(wildcard src/network/list_*.c) $(addprefix src/network/,projection.c bands.c carrier.c)
FUZZ_SOURCES_antenna_file := $(FUZZ_SOURCES_sector_list) $(wildcard src/network/antenna_*.c)
FUZZ_SEEDS_config := configs
FUZZ_RUNS := $(FUZZ_TARGETS:%=fuzz-%)

.PHONY: fuzz $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

$(FUZZ_TARGETS:%=$(FUZZ_DIR)/%/fuzzer): $(FUZZ_DIR)/%/fuzzer: tests/fuzz/%.c tests/fuzz/fuzz.h make/fuzz.mk \
                                        $(FUZZ_SOURCES_antenna_file) $(wildcard src/*/*.h)
	@mkdir -p $(@D)/corpus
	@echo "  CC    $<"
	@$(FUZZ_CC) $(FUZZ_FLAGS) $< $(FUZZ_SOURCES_$*) -o $@ $(LIBCONFIG_LIBS) $(PAFX_LIBS) -lm

# -close_fd_mask hides the readers' warnings, but not the sanitizers' reports.
$(FUZZ_RUNS): export LSAN_OPTIONS = suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0
$(FUZZ_RUNS): fuzz-%: $(FUZZ_DIR)/%/fuzzer
	@echo "  FUZZ  $* for $(FUZZ_SECONDS) s, log in $(<D)/log"
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 -close_fd_mask=2 -dict=tests/fuzz/$*.dict \
	  -artifact_prefix=$(<D)/ $(<D)/corpus tests/fuzz/seeds/$* $(FUZZ_SEEDS_$*) >$(<D)/log 2>&1 \
	  || { tail -n 60 $(<D)/log; exit 1; }
	@echo "  FUZZ  $*: $$(grep '^Done' $(<D)/log)"
