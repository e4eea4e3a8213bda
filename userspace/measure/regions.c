// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Adding a reading's regions to a record, as a whole or for one interval. */
#include <string.h>

#include "measure/details.h"
#include "record/calls.h"

static const char *const kind_names[] = {
	[PMC_REGION_KERNEL] = "kernel", [PMC_REGION_PROBE] = "probe", [PMC_REGION_USER] = "user",
	[PMC_REGION_OUTER] = "outer",	[PMC_REGION_RDPMC] = "user",
};

struct pmc_count *pmc_count_in_calls(const struct pmc_collection *c, size_t program, size_t slot)
{
	struct pmc_count *const *counts;

	if (program >= PMC_MAX_CORE_TYPES || slot >= PMC_MAX_COUNTERS)
		return NULL;
	counts = c->layout->counts[program];
	return counts[slot] ?: (slot && counts[slot - 1] && c->n_turns < 2 ? c->time : NULL);
}

enum pmc_status pmc_status_in_region(const struct pmc_collection *c,
				     const struct pmc_region_info *info)
{
	return info->flags & PMC_REGION_LOST ? PMC_INVALID : c->status;
}

struct pmc_record_region *pmc_collected_region(const struct pmc_collection *c,
					       const struct pmc_region_info *info)
{
	uint32_t kind = info->kind & ~PMC_REGION_EMPTY;
	const char *source = info->source, *name = info->name;

	if (kind >= G_N_ELEMENTS(kind_names) || !kind_names[kind] ||
	    (info->kind & PMC_REGION_EMPTY && !c->show_overhead))
		return NULL;
	if (info->kind & PMC_REGION_EMPTY) {
		source = "overhead";
		name = kind_names[kind];
	} else if (kind != PMC_REGION_KERNEL) {
		source = kind_names[kind];
	}
	return pmc_record_get_region(c->record, source, name);
}

static bool has_units(const struct pmc_reading *reading, uint32_t region)
{
	for (size_t i = 0; reading->units && i < reading->head.region_counts.length; i++) {
		if (reading->region_counts[i].region == region && reading->units[i])
			return true;
	}
	return false;
}

/* With a command or processes as the target, the calls of user regions are all its own. */
static bool is_split(const struct pmc_reading *reading, const struct pmc_region_info *info)
{
	const struct pmc_parts_summary *parts = reading->parts;

	if (!parts || info->kind & PMC_REGION_EMPTY)
		return false;
	return parts->by > PMC_BY_TARGET || parts->target > PMC_TARGET_EXEC ||
	       info->kind == PMC_REGION_KERNEL || info->kind == PMC_REGION_PROBE;
}

static int add_region_row(const struct pmc_collection *c, size_t index)
{
	const struct pmc_reading *reading = c->reading;
	const struct pmc_region_counts *row = &reading->region_counts[index];
	const struct pmc_region_info *info = &reading->regions[row->region];
	bool on_paths = reading->details && reading->details->flags & PMC_DETAIL_TREE &&
			!(info->flags & PMC_REGION_UNPLACED) && !(info->kind & PMC_REGION_EMPTY);
	struct pmc_where where = pmc_at(c->run, c->pass, (int)row->cpu);
	struct pmc_record_region *region = pmc_collected_region(c, info);
	struct pmc_where of_owner = { c->run, c->pass };
	int err;

	if (!region)
		return 0;
	if (is_split(reading, info))
		of_owner.part = pmc_known_owner(c->owners, row->owner);
	if (info->kind == PMC_REGION_USER || info->kind == PMC_REGION_RDPMC)
		region->read_by |= info->kind == PMC_REGION_USER ? PMC_BY_IOCTL : PMC_BY_RDPMC;
	if (row->program == PMC_MAX_CORE_TYPES)
		pmc_record_warn(
			c->record,
			"some regions or their parts were not called in every turn, and lack the counts of the other turns");
	if (row->calls > row->ended && has_units(reading, row->region))
		pmc_record_warn(
			c->record,
			"calls of %s moved between core types, and their units are all with the last: trust counts per unit only over all types",
			region->name);
	err = pmc_record_add_calls(c->record, region, where, row->ended, 0, 0);
	if (!err && of_owner.part.kind)
		err = pmc_record_add_owner_calls(c->record, region, of_owner, row->ended);
	for (size_t slot = 0; !err && pmc_count_in_calls(c, row->program, slot); slot++) {
		const struct pmc_count *count = pmc_count_in_calls(c, row->program, slot);
		struct pmc_value value = {
			.count = row->counts[slot].sum,
			.status = pmc_status_in_region(c, info),
			.calls = count == c->time ? row->ended : row->calls,
			.units = reading->units ? reading->units[index] : 0,
			.has_self = on_paths, /* which add to it */
			.range_unknown = c->n_turns > 1,
			.min = row->counts[slot].min,
			.max = row->counts[slot].max,
		};

		pmc_overheads_apply(c->overheads, info->kind, row->program, slot,
				    reading->inner_calls ? &reading->inner_calls[index] : NULL,
				    &value);
		err = pmc_record_add_in_region(c->record, region, count, where, &value);
		value.has_self = false;
		if (!err && of_owner.part.kind)
			err = pmc_record_add_to_owner(c->record, region, count, of_owner, &value);
	}
	return err;
}

/* Also where the region has no calls, which would otherwise read as idle. */
static int spoil_lost_probe(const struct pmc_collection *c, const struct pmc_region_info *info,
			    struct pmc_record_region *region)
{
	struct pmc_where where = pmc_at(c->run, c->pass, PMC_ALL);
	struct pmc_value invalid = { .status = PMC_INVALID };
	int err = 0;

	pmc_record_warn(
		c->record,
		"the counts of %s are invalid: calls went unseen, because its module was unloaded, or kprobes or ftrace were switched off",
		info->flags & PMC_REGION_MATCHED ? "a function that matched" : region->name);
	for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++) {
		for (size_t slot = 0; !err && pmc_count_in_calls(c, program, slot); slot++)
			err = pmc_record_add_in_region(c->record, region,
						       pmc_count_in_calls(c, program, slot), where,
						       &invalid);
	}
	return err;
}

int pmc_collect_regions(const struct pmc_collection *c)
{
	const struct pmc_reading *reading = c->reading;
	int err = 0;

	for (size_t i = 0; !err && i < reading->head.regions.length; i++) {
		const struct pmc_region_info *info = &reading->regions[i];
		/* What a pattern matched is listed once it has a call. */
		bool is_idle = (info->flags & ~PMC_REGION_PARTLY_SEEN) == PMC_REGION_MATCHED &&
			       !info->dropped && !info->missed;
		struct pmc_record_region *region = is_idle ? NULL : pmc_collected_region(c, info);

		if (region)
			err = pmc_record_add_calls(c->record, region,
						   pmc_at(c->run, c->pass, PMC_ALL), 0,
						   info->dropped, info->missed);
		if (!err && region && info->flags & PMC_REGION_LOST)
			err = spoil_lost_probe(c, info, region);
		if (region && info->dropped && !reading->head.calls_without_task)
			pmc_record_warn(
				c->record,
				"a call is dropped if it began before the pass, left the session's CPUs, ran in an NMI, could have wrapped a counter, or was among over 64 levels of calls that slept (fewer if --max-tasks is low)");
		if (info->flags & PMC_REGION_PARTLY_SEEN && strcmp(info->source, "irq") != 0)
			pmc_record_warn(
				c->record,
				"a 32-bit program ran, whose system calls are in no region");
		else if (info->flags & PMC_REGION_PARTLY_SEEN)
			pmc_record_warn(
				c->record,
				"the handler %s has a thread, whose work is not in its region; --by comm shows that",
				info->name);
		if (region && info->missed)
			pmc_record_warn(
				c->record,
				"the probe of %s missed calls; if many run at once, raise --max-calls",
				info->name);
	}
	for (size_t i = 0; !err && i < reading->head.region_counts.length; i++)
		err = add_region_row(c, i);
	return err || !reading->details ? err : pmc_collect_details(c);
}

/* The calls of one region under one program, on all CPUs. */
struct total {
	uint64_t calls, ended, units, sums[PMC_MAX_COUNTERS];
	struct pmc_inner_calls inner;
};

static void add_to_total(struct total *total, const struct pmc_reading *reading, size_t index)
{
	const struct pmc_region_counts *row = &reading->region_counts[index];

	total->calls += row->calls;
	total->ended += row->ended;
	total->units += reading->units ? reading->units[index] : 0;
	for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
		total->sums[slot] += row->counts[slot].sum;
	for (size_t kind = 0; reading->inner_calls && kind < PMC_CALL_KINDS; kind++)
		total->inner.calls[kind] += reading->inner_calls[index].calls[kind];
}

/* @place counts through the programs of each region in turn. */
static int add_interval(const struct pmc_collection *c, size_t place, const struct total *now,
			const struct total *before)
{
	const struct pmc_region_info *info = &c->reading->regions[place / PMC_MAX_CORE_TYPES];
	struct pmc_record_region *region = pmc_collected_region(c, info);
	size_t program = place % PMC_MAX_CORE_TYPES;
	struct pmc_inner_calls inner;
	int err = 0;

	for (size_t kind = 0; kind < PMC_CALL_KINDS; kind++)
		inner.calls[kind] = now->inner.calls[kind] -
				    MIN(before->inner.calls[kind], now->inner.calls[kind]);
	for (size_t slot = 0; region && !err && pmc_count_in_calls(c, program, slot); slot++) {
		const struct pmc_count *count = pmc_count_in_calls(c, program, slot);
		struct pmc_value value = {
			.count = now->sums[slot] - before->sums[slot],
			.status = pmc_status_in_region(c, info),
			.calls = count == c->time ? now->ended - before->ended :
						    now->calls - before->calls,
			.units = now->units - before->units,
		};

		pmc_overheads_apply(c->overheads, info->kind, program, slot,
				    c->reading->inner_calls ? &inner : NULL, &value);
		err = pmc_record_add_region_interval(
			region, count, pmc_at(c->run, c->pass, PMC_ALL),
			(double)c->reading->head.elapsed_ns / 1e9, &value);
	}
	return err;
}

/* A region keeps its place from one reading of a pass to the next. */
int pmc_collect_region_intervals(const struct pmc_collection *c, struct pmc_interval_start *before)
{
	const struct pmc_reading *reading = c->reading;
	size_t length = (size_t)reading->head.regions.length * PMC_MAX_CORE_TYPES;
	const struct total *earlier = before->regions, none = { 0 };
	struct total *totals = g_new0(struct total, length);
	int err = 0;

	for (size_t i = 0; i < reading->head.region_counts.length; i++) {
		const struct pmc_region_counts *row = &reading->region_counts[i];

		if (row->program < PMC_MAX_CORE_TYPES)
			add_to_total(&totals[row->region * PMC_MAX_CORE_TYPES + row->program],
				     reading, i);
	}
	for (size_t i = 0; !err && i < length; i++) {
		const struct total *start = i < before->n_regions ? &earlier[i] : &none;

		if (totals[i].calls > start->calls)
			err = add_interval(c, i, &totals[i], start);
	}
	g_free(before->regions);
	before->regions = totals;
	before->n_regions = length;
	return err;
}
