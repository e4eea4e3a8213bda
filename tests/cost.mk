# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What pmcctl costs, beside perf, in instructions of the emulated machine.

.PHONY: bench
bench:
	scripts/setup
	scripts/vm -- tests/bench/cost
