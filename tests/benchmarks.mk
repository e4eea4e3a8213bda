# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Benchmarks that run on the host.

.PHONY: bench-import
bench-import: $(B)/bin/pmcctl
	@tests/benchmarks/import $< $(B)
