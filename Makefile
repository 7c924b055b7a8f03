# `make help` lists the targets and settings.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
# What makes a fresh machine ready runs first, so that the build then finds what it installed.
AFTER_SETUP = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
QUICK_BUILD = $(AFTER_SETUP) ARCH='$(QUICK_ARCH)'
PY = $$(make/setup which-python)

include make/build.mk
include make/library.mk
include make/checks.mk
include make/fuzz.mk
include make/install.mk
include make/python.mk

.PHONY: all run clean help
all: $(BUILD)/sectorsim $(LIBRARIES)

run:
	@make/setup build
	+@$(QUICK_BUILD) all $(if $(filter file,$(origin SIMD)),SIMD=$(QUICK_SIMD))
	$(BUILD)/sectorsim run -o $(BUILD)/default.h5 --force

clean:
	rm -rf $(BUILD)

help:
	@cat make/help.txt
