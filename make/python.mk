# The Python package's wheel. Its hook, make/wheel_hook.py, runs `make all` with this make's settings.
.PHONY: wheel wheelcheck

wheel:
	@make/setup wheel
	@rm -rf $(BUILD)/wheel
	@MAKEFLAGS= $(PY) -m hatchling build --target wheel --directory $(BUILD)/wheel

wheelcheck:
	+@$(QUICK_BUILD) wheel
	@PYTHON=$(PY) make/wheelcheck.sh $(BUILD)/wheel/sectorsim-*.whl
