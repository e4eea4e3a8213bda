/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Access patterns whose counts are known in advance. Each loop is assembly that touches no memory
 * but the lines it is given, so neither the compiler nor its flags can change what is counted.
 */
#ifndef PMC_BENCH_PATTERN_H
#define PMC_BENCH_PATTERN_H

#include "bench/geometry.h"

/*
 * Lines this far apart use every cache set, yet none is the neighbour of another, and a page has
 * too few for a prefetcher to find a stream in them.
 */
#define PMC_SPARSE (9 * PMC_LINE)

#define PMC_CHASE_INSTRUCTIONS 3 /* for each load of pmc_chase() */

/* Cache lines at a fixed distance. The first word of each is kept for the link to another. */
struct pmc_lines {
	char *base;
	size_t count, stride;
	size_t cursor; /* the offset at which a chase goes on */
	size_t turn; /* the line after which a scattered order goes on */

	/* Private. */
	void *mapping;
	size_t mapped;
};

/* Maps @count lines, on huge pages where the kernel gives them, and touches none. */
int pmc_lines_map(struct pmc_lines *lines, size_t count, size_t stride, struct pmc_error *error);
/* Each page will be, and stay, on the node that touches it first. */
void pmc_lines_keep_in_place(const struct pmc_lines *lines);
/* Harmless on a zeroed @lines. */
void pmc_lines_unmap(struct pmc_lines *lines);
/* Links all the lines into one cycle, in an order that looks random and is always the same. */
void pmc_lines_link(struct pmc_lines *lines);
/* Removes every @nth line from all caches, and waits until that is done. */
void pmc_lines_flush(const struct pmc_lines *lines, size_t nth);

/* A pattern makes @n steps, and @n is at least 1. */
typedef void pmc_pattern(struct pmc_lines *lines, size_t n);

/* These follow the links, so a step cannot start before the last one has its data. */
void pmc_chase(struct pmc_lines *lines, size_t n); /* one load */
void pmc_chase_four_words(struct pmc_lines *lines, size_t n); /* four loads from one line */

/*
 * These compute a scattered order, which visits every line once in @lines->count steps if that is
 * a power of two, and otherwise keeps to the largest power that fits. A step works on one line.
 */
void pmc_scatter_load(struct pmc_lines *lines, size_t n);
void pmc_scatter_store(struct pmc_lines *lines, size_t n);
void pmc_scatter_fenced(struct pmc_lines *lines, size_t n); /* a store, completed at once */
void pmc_scatter_forwarded(struct pmc_lines *lines, size_t n); /* a store, and a load of it */
void pmc_scatter_split(struct pmc_lines *lines, size_t n); /* a load that ends in the next line */
void pmc_scatter_prefetch(struct pmc_lines *lines, size_t n);
void pmc_scatter_locked(struct pmc_lines *lines, size_t n);
/* A step reads a whole line, @width bytes at a time. NULL if this CPU has no such load. */
pmc_pattern *pmc_scatter_read(unsigned int width);

/* These go through the first @n lines in ascending order, with one access to each. */
void pmc_scan_load(struct pmc_lines *lines, size_t n);
void pmc_scan_store(struct pmc_lines *lines, size_t n);

/* A step is one RDRAND, and touches no line. NULL if this CPU lacks the instruction. */
pmc_pattern *pmc_rdrand(void);

#endif
