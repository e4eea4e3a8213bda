// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the markers count, from the empty calls of one pass. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "measure/overhead.h"
#include "lib/common/text.h"

/* A row is usually one call. The mean of several adds up too. */
static double per_call(const struct pmc_region_counts *row, size_t slot)
{
	return (double)row->counts[slot].sum / (double)row->calls;
}

static int compare_doubles(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

/* The @rank-th least distance of the @n rows from @centre. */
static double ranked(const struct pmc_region_counts **rows, size_t n, size_t slot, double centre,
		     size_t rank)
{
	g_autofree double *distances = g_new(double, n);

	for (size_t i = 0; i < n; i++)
		distances[i] = fabs(per_call(rows[i], slot) - centre);
	qsort(distances, n, sizeof(*distances), compare_doubles);
	return distances[rank];
}

/* The typical call is the one nearest to the medians. */
static void choose(struct pmc_typical_call *typical, const struct pmc_reading *reading,
		   const struct pmc_region_counts **rows, size_t n)
{
	const struct pmc_region_counts *best = rows[0];
	double medians[PMC_MAX_COUNTERS], least = INFINITY;

	for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
		medians[slot] = ranked(rows, n, slot, 0, (n - 1) / 2);
	for (size_t i = 0; i < n; i++) {
		double distance = 0;

		for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
			distance +=
				fabs(per_call(rows[i], slot) - medians[slot]) / (medians[slot] + 1);
		if (distance < least) {
			least = distance;
			best = rows[i];
		}
	}
	typical->known = true;
	typical->probes =
		reading->inner_calls[best - reading->region_counts].calls[PMC_REGION_PROBE] /
		best->calls;
	for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++) {
		double count = per_call(best, slot);

		typical->counts[slot] = (uint64_t)round(count);
		typical->spread[slot] =
			(uint64_t)ceil(ranked(rows, n, slot, count, (3 * n - 1) / 4));
	}
}

void pmc_overheads_find(struct pmc_overheads *overheads, const struct pmc_reading *reading)
{
	/* An older module gives no single calls. */
	size_t length = reading->inner_calls ? reading->head.region_counts.length : 0;
	g_autofree const struct pmc_region_counts **rows =
		g_new(const struct pmc_region_counts *, length);

	*overheads = (struct pmc_overheads){ 0 };
	for (uint32_t kind = 0; kind < PMC_COUNT_OF(overheads->empty); kind++) {
		for (uint32_t program = 0; program < PMC_MAX_CORE_TYPES; program++) {
			size_t n = 0;

			for (size_t i = 0; i < length; i++) {
				const struct pmc_region_counts *row = &reading->region_counts[i];

				if (row->program == program &&
				    reading->regions[row->region].kind == (kind | PMC_REGION_EMPTY))
					rows[n++] = row;
			}
			if (n)
				choose(&overheads->empty[kind][program], reading, rows, n);
		}
	}
}

/* The user calls inside one that was read with rdpmc were read with it too. */
static enum pmc_region_kind outer_of_user(bool by_rdpmc)
{
	return by_rdpmc ? PMC_REGION_OUTER_OF_RDPMC : PMC_REGION_OUTER_OF_USER;
}

/* An inner call costs what a region around an empty one counts, less that region's own overhead. */
static bool add_inner(const struct pmc_overheads *overheads, uint32_t program, size_t slot,
		      bool by_rdpmc, const struct pmc_inner_calls *inner, uint64_t *sum)
{
	const enum pmc_region_kind measured_by[PMC_CALL_KINDS][2] = {
		[PMC_REGION_KERNEL] = { PMC_REGION_OUTER, PMC_REGION_KERNEL },
		[PMC_REGION_PROBE] = { PMC_REGION_OUTER_OF_PROBE, PMC_REGION_KERNEL },
		[PMC_REGION_USER] = { outer_of_user(by_rdpmc),
				      by_rdpmc ? PMC_REGION_RDPMC : PMC_REGION_USER },
	};

	for (size_t kind = 0; kind < PMC_CALL_KINDS; kind++) {
		const struct pmc_typical_call *around =
			&overheads->empty[measured_by[kind][0]][program];
		const struct pmc_typical_call *alone =
			&overheads->empty[measured_by[kind][1]][program];

		if (inner->calls[kind] && !(around->known && alone->known))
			return false;
		if (around->counts[slot] > alone->counts[slot])
			*sum += inner->calls[kind] * (around->counts[slot] - alone->counts[slot]);
	}
	return true;
}

void pmc_overheads_apply(const struct pmc_overheads *overheads, uint32_t kind, size_t program,
			 size_t slot, const struct pmc_inner_calls *inner, struct pmc_value *value)
{
	bool by_rdpmc = (kind & ~PMC_REGION_EMPTY) == PMC_REGION_RDPMC;
	const struct pmc_typical_call *empty = &overheads->empty[kind & ~PMC_REGION_EMPTY][program];
	const struct pmc_typical_call *around = &overheads->empty[outer_of_user(by_rdpmc)][program];
	struct pmc_inner_calls rest;
	uint64_t sum = 0, included;

	value->overhead = empty->counts[slot];
	value->overhead_spread = empty->spread[slot];
	value->overhead_unknown = !empty->known;
	value->inner_overhead_unknown = !inner;
	if (!inner)
		return;

	/* Probes in the system calls of user regions are already a part of those regions' cost. */
	rest = *inner;
	included = value->calls * empty->probes;
	if (around->probes > empty->probes)
		included += rest.calls[PMC_REGION_USER] * (around->probes - empty->probes);
	rest.calls[PMC_REGION_PROBE] -= MIN(included, rest.calls[PMC_REGION_PROBE]);
	if (add_inner(overheads, program, slot, by_rdpmc, &rest, &sum))
		value->inner_overhead = sum;
	else
		value->inner_overhead_unknown = true;
}

/* Of a child's cost, what is between its own two snapshots has left the self count with it. */
void pmc_overheads_apply_to_self(const struct pmc_overheads *overheads, uint32_t kind,
				 size_t program, size_t slot,
				 const struct pmc_inner_calls *children, struct pmc_value *value)
{
	struct pmc_value direct = *value;
	uint64_t theirs = 0;

	pmc_overheads_apply(overheads, kind, program, slot, children, &direct);
	for (uint32_t inner = 0; inner < PMC_CALL_KINDS; inner++) {
		uint32_t as = inner == PMC_REGION_USER && kind == PMC_REGION_RDPMC ? kind : inner;

		theirs += children->calls[inner] * overheads->empty[as][program].counts[slot];
	}
	value->self_overhead = value->calls * value->overhead + direct.inner_overhead -
			       MIN(theirs, direct.inner_overhead);
}
