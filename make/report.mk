# Puts the Python package of `sectorsim report` into the program, so that a copy of it works anywhere.
REPORT_MODULES := $(sort $(wildcard python/sectorsim/report/*.py))
REPORT_PACKAGE := $(BUILD)/report/package
OBJECTS += $(REPORT_PACKAGE).o
$(BUILD)/sectorsim $(VARIANTS:%=$(BUILD)/sectorsim-%): $(REPORT_PACKAGE).o

# Each module's name and then its source, both ended by a zero byte. The folder changes when one is removed.
$(REPORT_PACKAGE).c: $(REPORT_MODULES) python/sectorsim/report make/report.mk
	@mkdir -p $(@D)
	@{ echo '#include <stddef.h>'; echo 'const unsigned char report_package[] = {'; \
	  for module in $(basename $(notdir $(REPORT_MODULES))); do \
	    printf '%s\000' $$module; cat python/sectorsim/report/$$module.py; printf '\000'; \
	  done | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; \
	  echo '};'; echo 'const size_t report_package_size = sizeof report_package;'; } >$@

$(REPORT_PACKAGE).o: $(REPORT_PACKAGE).c $(BUILD)/settings/c
	@echo "  EMBED python/sectorsim/report"
	@$(CC) $(C_FLAGS) -c $< -o $@
