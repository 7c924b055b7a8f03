# Installing, and the source archive.
PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/^.define SECTORSIM_VERSION "\(.*\)"/\1/p' src/base/version.h)

# Each build leaves a record, so that `sudo make install` can copy it as it is. A second build there, without
# the first one's settings or PATH, could lose MPI or the GPU backends.
BUILD_RECORD := $(BUILD)/settings/all
RECORDED := MPI MPICC NVCC ARCH SIMD SANITIZE CC CFLAGS CPPFLAGS LDFLAGS HDF5_CFLAGS HDF5_LIBS LIBCONFIG_CFLAGS LIBCONFIG_LIBS \
            PAFX_CFLAGS PAFX_LIBS
# Those that this command asks for. CC and CFLAGS are often in the environment for other reasons.
ASKED := $(foreach name,$(RECORDED),$(if $(filter command,$(origin $(name))),$(name))) \
         $(foreach name,MPI NVCC ARCH,$(if $(filter environment,$(origin $(name))),$(name)))

quoted = '$(subst ','\'',$(1))'
assignments = $(foreach name,$(1),$(call quoted,$(name)=$($(name))))
INSTALLER = $(foreach name,PREFIX DESTDIR BUILD VERSION,$(name)=$(call quoted,$($(name)))) make/install
FEW_ARCHS := Its kernels are for ARCH=\1, and run on no older GPU. For all architectures, run make and install again.
FEW_SETS := Its cpu backend is for SIMD=\1, and slow on other processors. For all, run make and install again.

# `sectorsim report` finds its Python package by this link, until it is installed.
$(BUILD)/sectorsim $(VARIANTS:%=$(BUILD)/sectorsim-%): | $(BUILD)/python-path
$(BUILD)/python-path:
	@mkdir -p $(@D) && ln -sfnr python $@

.PHONY: install uninstall dist distcheck $(BUILD)/python-path
all:
	@mkdir -p $(dir $(BUILD_RECORD))
	@printf '%s\n' $(call assignments,$(RECORDED)) >$(BUILD_RECORD)

install: $(filter all,$(MAKECMDGOALS))
	+@test -e $(BUILD)/sectorsim || $(AFTER_SETUP) all
	@$(INSTALLER) install $(call assignments,$(ASKED))
	@! grep -q '^NVCC=.' $(BUILD_RECORD) || sed -n '/^ARCH=all$$/d; s/^ARCH=\(..*\)/$(FEW_ARCHS)/p' $(BUILD_RECORD)
	@sed -n '/^SIMD=all$$/d; s/^SIMD=\(.*\)/$(FEW_SETS)/p' $(BUILD_RECORD)

uninstall:
	@$(INSTALLER) uninstall

dist:
	@make/dist sectorsim-$(VERSION) $(BUILD)

distcheck:
	@make/setup distcheck
	+@$(QUICK_BUILD) all
	$(PY) validate/distcheck.py --binary $(BUILD)/sectorsim --jobs $(JOBS)
