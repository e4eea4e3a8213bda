# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make fuzz: each tests/fuzz/NAME.c under libFuzzer, AddressSanitizer and UBSan. Its seeds are in
# tests/fuzz/corpus/NAME or tests/cli/data/NAME, and its dictionary in tests/fuzz/NAME.dict.

FUZZ_CC ?= $(firstword $(shell command -v clang-19) clang)
FUZZ_RUNS ?= 10000
FUZZ_SEED ?= 1
FUZZ_CFLAGS := -std=gnu11 -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_OBJECTS := $(patsubst $(B)/obj/%,$(B)/fuzz/obj/%,$(call objects,lib) $(FOLDER_OBJECTS))

.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)

$(B)/fuzz/obj/%.o: %.c
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(PMC_CPPFLAGS) $(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(B)/fuzz/obj/userspace.a: $(FUZZ_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(FUZZERS:%=$(B)/fuzz/%): $(B)/fuzz/%: $(B)/fuzz/obj/tests/fuzz/%.o $(B)/fuzz/obj/userspace.a
	@echo "  LD      $@"
	@$(FUZZ_CC) $(FUZZ_CFLAGS) -fsanitize=fuzzer $^ $(TOOL_LIBS) -o $@

# Each run starts from the seeds alone, so that FUZZ_SEED decides what it tries.
$(FUZZERS:%=fuzz-%): fuzz-%: $(B)/fuzz/%
	@rm -rf $<.corpus
	@mkdir $<.corpus
	@$< -seed=$(FUZZ_SEED) -runs=$(FUZZ_RUNS) -max_len=4096 -timeout=60 -artifact_prefix=$<. \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $<.corpus \
		$(wildcard tests/fuzz/corpus/$* tests/cli/data/$*) >$<.log 2>&1 || \
		{ tail -n 60 $<.log; exit 1; }
	@echo "  FUZZ    $*: $$(tail -n 1 $<.log)"

-include $(shell find $(B)/fuzz/obj -name '*.d' 2>/dev/null)
