# Tests, validation and linters.
.PHONY: test test-exhaustive test-mpi test-sanitized sanitized-programs test-built unit-programs validate calibrate register-study register-budget study-objects lint format

# ---- Tests
UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_OBJECTS := $(sort $(filter-out $(BUILD)/cli/%,$(OBJECTS)) $(BUILD)/cuda/layout.o $(BUILD)/cuda/tables.o) $(KERNEL_OBJECTS)
PYTEST_FLAGS ?=
TESTED := $(BUILD)/sectorsim

$(UNIT_PROGRAMS): $(BUILD)/%: $(BUILD)/%.o $(UNIT_OBJECTS)
	$(LINK) -lcmocka

%/tests/faults/disk.so: tests/faults/disk.c
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) -std=c11 -O2 -Wall $(if $(WERROR),-Werror) -shared -fPIC $< -o $@ -ldl

$(BUILD)/tests/unit/test_api: | $(BUILD)/tests/unit/de_DE
$(BUILD)/tests/unit/de_DE:
	@mkdir -p $(@D) && localedef -i de_DE -f ISO-8859-1 $@

unit-programs: $(UNIT_PROGRAMS) $(dir $(TESTED))tests/faults/disk.so

test:
	@make/setup test
	+@$(QUICK_BUILD) all $(TESTED) unit-programs
	@$(MAKE) test-built

test-exhaustive:
	@$(MAKE) test UNIT_PROGRAMS= PYTEST_FLAGS='-m exhaustive'

test-mpi:
	@make/setup mpi
	@$(MAKE) test TESTED=$(BUILD)/mpi/sectorsim UNIT_PROGRAMS= PYTEST_FLAGS='-m mpi $(shell grep -l mark.mpi tests/test_*.py)'

# MPI changes one object, so this shares the others with the main build, and leaves that as it is.
$(BUILD)/mpi/sectorsim: $(OBJECTS:%/transport_absent.o=%/transport_mpi.o) $(KERNEL_OBJECTS) $(BUILD)/settings/link
	@mkdir -p $(@D) && ln -sfnr python $(@D)/python-path
	$(LINK) $(MPI_LIBS)

# -O1 -g1 halves the time to compile. By gcov, the files left out reach no line of C that the rest miss, and the
# report is Python once its arguments are checked.
SANITIZED := SANITIZE=1 NVCC= BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1'
NO_NEW_C := build correlated_shadowing docs fading link_budget no_libm placement reuse throughput traffic validation_scripts
# These judge the numbers of the cluster code, which the equality cases and the combinations run here.
NO_NEW_C += cluster_closed_forms linear_algebra mimo_closed_forms mimo_codebooks mimo_model
# Of these, only the tests marked `sanitized` reach a branch that the rest miss, or try an extreme.
LITTLE_NEW_C := coexistence link_adaptation link_draws released_bits schedulers uplink rasters density workbooks
SANITIZED_TESTS := (bad_input or not test_report.py) $(foreach name,$(LITTLE_NEW_C),and (sanitized or not test_$(name).py))
test-sanitized:
	@$(MAKE) test $(SANITIZED) \
	  PYTEST_FLAGS='-m "not slow" -k "$(SANITIZED_TESTS)" $(NO_NEW_C:%=--ignore=tests/test_%.py)'

sanitized-programs:
	+@$(AFTER_SETUP) all unit-programs $(SANITIZED)

# Each pytest worker has a core, so the program under test gets one thread unless a test asks for more.
test-built: export LSAN_OPTIONS = suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0
test-built:
	@for program in $(UNIT_PROGRAMS); do $$program || exit; done
	SECTORSIM=$(TESTED) OMP_NUM_THREADS=1 $(PY) -m pytest -q -n $(JOBS) $(PYTEST_FLAGS)

# ---- Validation
validate: needs-nvcc
	+@$(QUICK_BUILD) all $(BUILD)/sectorsim-faulty
	python3 validate/equality.py --binary $(BUILD)/sectorsim
	PYTHONPATH=python python3 validate/stepping.py --binary $(BUILD)/sectorsim
	python3 validate/gpu_choice.py --binary $(BUILD)/sectorsim
	python3 validate/gpu_long_jobs.py --binary $(BUILD)/sectorsim $(if $(WITH_MPI),--mpi)

$(BUILD)/validate/faulty_gpu.cu.o: validate/faulty_gpu.cu $(BUILD)/settings/nvcc
	$(call compile_kernel)

$(BUILD)/sectorsim-faulty: $(OBJECTS) $(KERNEL_OBJECTS) $(BUILD)/validate/faulty_gpu.cu.o $(BUILD)/settings/link
	$(LINK) -Wl,--wrap=launch_drop,--wrap=make_product_case

calibrate:
	@make/setup python
	+@$(QUICK_BUILD) all
	$(PY) validate/calibrate.py --binary $(BUILD)/sectorsim
	$(PY) validate/calibrate_clusters.py --binary $(BUILD)/sectorsim

register-budget: needs-nvcc $(BUILD)/sectorsim
	@awk -v enforce=1 -f cuda/resources.awk $(addprefix $(BUILD)/cuda/,$(addsuffix .cu.log,$(VARIANTS) $(SUPPORT_KERNELS)))

# ---- The register study, in a build folder of its own: for this machine's GPU, or else for an H100.
GPU_ARCH = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sed -n '1s/^\([0-9]*\)\.\([0-9]\)$$/\1\2/p')
STUDY_ARCH = $(firstword $(filter-out all,$(ARCH)) $(GPU_ARCH) 90)

register-study: needs-nvcc
	@$(if $(GPU_ARCH),make/setup python,true)
	+@$(AFTER_SETUP) study-objects BUILD=$(BUILD)/study ARCH=$(STUDY_ARCH)
	@ARCH=$(STUDY_ARCH) $(PY) validate/register_study.py --build $(BUILD)/study --csv $(BUILD)/register-study.csv

HEAVY_OBJECTS := $(BUILD)/cuda/heavy.cu.o $(BUILD)/resources/heavy.o
study-objects: $(OBJECTS) $(HEAVY_OBJECTS)

# One of its builds: validate/register_study.py names it, and gives its source and flags.
ifdef STUDY_NAME
STUDY_DIR := $(BUILD)/$(STUDY_NAME)
$(STUDY_DIR)/$(STUDY_KERNEL).cu.o: $(STUDY_SOURCE) $(BUILD)/settings/nvcc validate/study_builds.py
	$(call compile_kernel,$(STUDY_FLAGS))
$(STUDY_DIR)/resources.o: $(STUDY_DIR)/$(STUDY_KERNEL).cu.o cuda/resources.awk
	$(compile_resources)
$(STUDY_DIR)/sectorsim: $(filter-out %/$(STUDY_KERNEL).cu.o,$(OBJECTS)) $(STUDY_DIR)/$(STUDY_KERNEL).cu.o \
                        $(if $(filter $(STUDY_KERNEL),$(VARIANTS)),$(STUDY_DIR)/resources.o,$(HEAVY_OBJECTS))
	$(LINK)
endif

# ---- Linters
# By pattern, so that no new folder is missed.
sources = $(filter-out build/% $(BUILD)/% shared/%,$(wildcard $(foreach type,$(1),*/*.$(type) */*/*.$(type))))
C_FILES := $(call sources,c)
FORMATTED := $(call sources,c h cu cuh)
TIDIED := $(if $(NVCC),$(C_FILES),$(filter-out cuda/backends.c cuda/session.c,$(C_FILES)))

lint:
	@make/setup lint
	@clang-format --dry-run --Werror $(FORMATTED)
	$(PY) -m ruff format --check -q
	$(PY) -m ruff check -q
	$(PY) -m mypy
	shellcheck make/setup make/install make/dist .ci/run $(call sources,sh bash)
	+@$(AFTER_SETUP) $(TIDIED:%=tidy/%)

# The steps that the analyser may take in one function. Its own default, 225000, takes three times as long.
TIDY_NODES ?= 30000

tidy/%:
	@echo "  TIDY  $*"
	@output=$$(clang-tidy --quiet $* -- -std=c11 -fopenmp $(INCLUDES) $(CUDA_INCLUDES) -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) $(if $(findstring mpi,$*),$(MPI_INCLUDES)) 2>&1) || { echo "$$output"; exit 1; }

format:
	@make/setup lint
	clang-format -i $(FORMATTED)
	$(PY) -m ruff format -q
