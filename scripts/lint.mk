# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `make lint` and `make format`. FILES="FILE-OR-DIRECTORY..." narrows either. A file that passed
# leaves a stamp, and is checked again only when it, a header of its or the rules change.

CLANG_TIDY ?= clang-tidy-19
# The analyser does not see that g_autofree frees, so only the library is checked for leaks.
TOOL_TIDY := --checks=-clang-analyzer-unix.Malloc

.PHONY: lint lint-files format

lint:
	@$(MAKE) --no-print-directory --keep-going lint-files

ifneq ($(filter lint-files format,$(MAKECMDGOALS)),)
FILES ?= $(wildcard .ci Kbuild Makefile module scripts tests userspace)
LINT_FILES := $(sort $(shell find $(FILES) -type f ! -name '*.mod.c' ! -name '.*' \
	! -path '*/corpus/*' ! -path '*/data/*' | grep -x '[[:alnum:]_./+-]*'))
LINT_USER := $(filter userspace/%.c,$(LINT_FILES))
LINT_MODULE := $(filter module/%.c module/%.h tests/guest/modules/%.c,$(LINT_FILES))

lint-files: $(LINT_FILES:%=$(B)/lint/%.style) $(LINT_USER:%=$(B)/lint/%.tidy) \
		$(if $(LINT_MODULE),$(B)/lint/sparse)
	@echo "lint: $(words $(LINT_FILES)) files are clean"

format:
	@scripts/lint format $(LINT_FILES)

$(B)/lint/%.style: % scripts/lint scripts/lint-includes scripts/checkpatch.types .clang-format
	@mkdir -p $(@D)
	@scripts/lint check $<
	@touch $@

# Compiled for real, since gcc finds some faults only while it optimises.
$(B)/lint/%.tidy: % .clang-tidy userspace/build.mk
	@mkdir -p $(@D)
	@echo "  TIDY    $<"
	@$(CC) $(PMC_CPPFLAGS) $(PMC_CFLAGS) -g0 -Werror -MMD -MP -MT $@ -MF $@.d -S $< -o /dev/null
	@$(CLANG_TIDY) --quiet $(if $(filter userspace/lib/%,$<),,$(TOOL_TIDY)) $< -- $(PMC_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics
	@touch $@

# Also compiles with W=1 and -Werror, against the emulated machine's kernel.
$(B)/lint/sparse: $(LINT_MODULE)
	@mkdir -p $(@D)
	@echo "  SPARSE  module"
	@scripts/vm --sparse
	@touch $@

-include $(LINT_USER:%=$(B)/lint/%.tidy.d)
endif
