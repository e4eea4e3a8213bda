# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make bench: what counting costs, in instructions of the emulated machine, beside perf.
# make bench-import: the time and memory of a report, on the host.

.PHONY: bench bench-import
bench:
	scripts/setup
	scripts/vm -- tests/benchmarks/cost

bench-import: $(B)/bin/pmcctl
	@tests/benchmarks/import $< $(B)
