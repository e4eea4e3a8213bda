# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make bench: what counting costs, in instructions of the emulated machine, beside perf.
# make bench-import: the time and memory of a report, on the host.

.PHONY: bench bench-import
bench:
	scripts/setup
	scripts/vm -- tests/benchmarks/cost
	scripts/vm --cpu sapphirerapids -- tests/benchmarks/cost by-events

bench-import: $(B)/bin/pmcctl
	@tests/benchmarks/import $< $(B)

guest-programs: $(B)/guest/bin/markers
$(B)/guest/bin/markers: $(B)/obj/tests/benchmarks/markers.o $(SHARED)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,-rpath,$(abspath $(B)/lib) -lpapi -llikwid -o $@
