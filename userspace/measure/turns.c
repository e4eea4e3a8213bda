// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Estimating, from its turns, what each pass would have counted in the whole run. The measure is
 * instructions, which every turn counts: unlike time, they leave out sleep and other tasks. Each
 * owner is scaled by its own, in the totals and in each region, so the parts still add up.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "measure/turns.h"

#define NO_CPU UINT32_MAX

/* One owner's counts on one core type, in the totals or in one region. */
struct stratum {
	int64_t key;
	uint64_t instructions, ended, units; /* in all turns */
	uint64_t in_turn,
		scaled; /* instructions in the turn at hand, and in the rows done so far */
};

struct estimate {
	const struct pmc_collection *c;
	const struct pmc_reading *raw;
	uint32_t n_types, turn;
	size_t slots[PMC_MAX_PROGRAMS]; /* of the instructions, by program */
	GHashTable *strata;
	struct pmc_cpu_counts *rest; /* each row of the CPUs, less its owners */
	struct pmc_reading made;
};

static struct stratum *stratum_of(struct estimate *e, uint32_t region, uint32_t owner,
				  uint32_t program)
{
	int64_t who = owner < PMC_OWNER_FIRST ?
			      owner :
			      PMC_OWNER_FIRST + (uint32_t)pmc_known_owner(e->c->owners, owner).id;
	int64_t key =
		(who << 20 | (uint32_t)(region + 1)) * PMC_MAX_CORE_TYPES + program % e->n_types;
	struct stratum *stratum = g_hash_table_lookup(e->strata, &key);

	if (!stratum) {
		stratum = g_new0(struct stratum, 1);
		stratum->key = key;
		g_hash_table_add(e->strata, stratum);
	}
	return stratum;
}

#define of_totals(e, owner, program) stratum_of(e, UINT32_MAX, owner, program)

static bool is_in_turn(const struct estimate *e, uint32_t program)
{
	return program < PMC_MAX_PROGRAMS && program / e->n_types == e->turn;
}

static void weigh(const struct estimate *e, struct stratum *stratum, uint32_t program,
		  uint64_t instructions)
{
	stratum->instructions += instructions;
	stratum->in_turn += is_in_turn(e, program) ? instructions : 0;
}

static uint64_t scale(uint64_t count, uint64_t to, uint64_t from)
{
	return from ? (uint64_t)roundl((long double)count * to / from) : 0;
}

/* The rows of one turn are in the order of their CPUs. */
static struct pmc_cpu_counts *find_cpu(struct pmc_cpu_counts *rows, size_t length, uint32_t cpu)
{
	return bsearch(&(struct pmc_cpu_counts){ cpu }, rows, length, sizeof(*rows),
		       pmc_compare_cpus);
}

static void weigh_totals(struct estimate *e)
{
	const struct pmc_reading *raw = e->raw;
	size_t n_cpus = raw->head.cpus.length / e->c->n_turns;

	memcpy(e->rest, raw->cpus, raw->head.cpus.length * sizeof(*e->rest));
	for (size_t i = 0; i < raw->n_owners; i++) {
		const struct pmc_owner_counts *owner = &raw->owners[i];
		struct pmc_cpu_counts *cpu =
			find_cpu(e->rest + owner->turn * n_cpus, n_cpus, owner->cpu);

		if (!cpu)
			continue;
		weigh(e, of_totals(e, PMC_OWNER_FIRST + i, cpu->program), cpu->program,
		      owner->counts[e->slots[cpu->program]]);
		for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
			cpu->counts[slot] -= owner->counts[slot];
	}
	for (const struct pmc_cpu_counts *cpu = e->rest; cpu < e->rest + raw->head.cpus.length;
	     cpu++)
		if (cpu->program < PMC_MAX_PROGRAMS)
			weigh(e, of_totals(e, PMC_OWNER_OTHER, cpu->program), cpu->program,
			      cpu->counts[e->slots[cpu->program]]);
}

/*
 * Tasks that never ran in this turn get no counts of it. Their work is taken to be like the rest,
 * and is the others'. Returns the turn's share of that core type's instructions.
 */
static double add_unseen(struct estimate *e, uint32_t type)
{
	uint32_t program = e->turn * e->n_types + type;
	uint64_t all = 0, in_turn = 0, unseen, seen[PMC_MAX_COUNTERS] = { 0 };
	struct pmc_cpu_counts *first = NULL;

	for (size_t i = 0; i < e->raw->head.cpus.length; i++) {
		const struct pmc_cpu_counts *cpu = &e->raw->cpus[i];

		if (cpu->program < PMC_MAX_PROGRAMS && cpu->program % e->n_types == type)
			all += cpu->counts[e->slots[cpu->program]];
		in_turn += cpu->program == program ? cpu->counts[e->slots[program]] : 0;
	}
	for (size_t i = e->made.head.cpus.length; i--;) {
		if (e->made.cpus[i].program != type)
			continue;
		first = &e->made.cpus[i];
		for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
			seen[slot] += first->counts[slot];
	}
	/* Less than one for each row is only rounding. */
	unseen = all - MIN(all, seen[e->slots[program]]);
	for (size_t slot = 0; first && unseen > e->raw->head.cpus.length + e->raw->n_owners &&
			      slot < PMC_MAX_COUNTERS;
	     slot++)
		first->counts[slot] += scale(seen[slot], unseen, seen[e->slots[program]]);
	return all ? (double)in_turn / (double)all : 1.0 / (double)e->c->n_turns;
}

static void scale_totals(struct estimate *e, struct pmc_owner_counts *owners)
{
	size_t n_cpus = e->raw->head.cpus.length / e->c->n_turns;

	e->made.head.cpus.length = n_cpus;
	for (size_t i = 0; i < n_cpus; i++) {
		struct pmc_cpu_counts *cpu = &e->made.cpus[i];
		const struct stratum *stratum;

		*cpu = e->rest[e->turn * n_cpus + i];
		if (cpu->program >= PMC_MAX_PROGRAMS)
			continue;
		stratum = of_totals(e, PMC_OWNER_OTHER, cpu->program);
		cpu->program %= e->n_types;
		for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
			cpu->counts[slot] =
				scale(cpu->counts[slot], stratum->instructions, stratum->in_turn);
	}
	for (size_t i = 0; i < e->raw->n_owners; i++) {
		struct pmc_owner_counts *owner = &owners[i];
		struct pmc_cpu_counts *cpu = find_cpu(e->made.cpus, n_cpus, e->raw->owners[i].cpu);
		const struct stratum *stratum =
			cpu ? of_totals(e, PMC_OWNER_FIRST + i, cpu->program) : NULL;

		*owner = e->raw->owners[i];
		if (!stratum || owner->turn != e->turn ||
		    (stratum->instructions && !stratum->in_turn)) {
			owner->cpu = NO_CPU;
			continue;
		}
		for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++) {
			owner->counts[slot] =
				scale(owner->counts[slot], stratum->instructions, stratum->in_turn);
			cpu->counts[slot] += owner->counts[slot];
		}
	}
}

static bool is_empty(const struct estimate *e, const struct pmc_region_counts *row)
{
	return e->raw->regions[row->region].kind & PMC_REGION_EMPTY;
}

static void weigh_regions(struct estimate *e)
{
	for (size_t i = 0; i < e->raw->head.region_counts.length; i++) {
		const struct pmc_region_counts *row = &e->raw->region_counts[i];
		struct stratum *stratum = stratum_of(e, row->region, row->owner, row->program);

		weigh(e, stratum, row->program, row->counts[e->slots[row->program]].sum);
		stratum->ended += row->ended;
		stratum->units += e->raw->units[i];
	}
}

/* The next row's part of @total, so that those of a stratum add up to it. */
static uint64_t portion(const struct stratum *stratum, uint64_t instructions, uint64_t total)
{
	return scale(total, stratum->scaled + instructions, stratum->in_turn) -
	       scale(total, stratum->scaled, stratum->in_turn);
}

/* Returns whether the turn's reading has the row. */
static bool scale_row(struct estimate *e, struct pmc_region_counts *row,
		      struct pmc_inner_calls *inner, uint64_t *units)
{
	struct stratum *stratum = stratum_of(e, row->region, row->owner, row->program);
	uint64_t instructions = row->counts[e->slots[row->program]].sum;
	bool in_turn = is_in_turn(e, row->program), whole = row->calls == row->ended;

	row->program %= e->n_types;
	if (is_empty(e, row))
		return in_turn && whole;
	/* Its calls are known, and their counts are not. */
	if (!stratum->in_turn) {
		row->program = PMC_MAX_CORE_TYPES;
		row->calls = row->ended;
		return true;
	}
	if (!in_turn)
		return false;
	row->calls = row->ended = portion(stratum, instructions, stratum->ended);
	*units = portion(stratum, instructions, stratum->units);
	stratum->scaled += instructions;
	for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
		row->counts[slot].sum =
			scale(row->counts[slot].sum, stratum->instructions, stratum->in_turn);
	for (size_t kind = 0; kind < PMC_CALL_KINDS; kind++)
		inner->calls[kind] =
			scale(inner->calls[kind], stratum->instructions, stratum->in_turn);
	return true;
}

static void scale_regions(struct estimate *e, struct pmc_inner_calls *inner, uint64_t *units)
{
	uint32_t n = 0;

	for (size_t i = 0; i < e->raw->head.region_counts.length; i++) {
		e->made.region_counts[n] = e->raw->region_counts[i];
		inner[n] = e->raw->inner_calls[i];
		units[n] = e->raw->units[i];
		n += scale_row(e, &e->made.region_counts[n], &inner[n], &units[n]);
	}
	e->made.head.region_counts.length = n;
}

/* A core type that ran only in other turns has no counts in this one. */
static void note_shares(struct estimate *e, struct pmc_layout *layout, bool of_interval)
{
	for (uint32_t type = 0; type < e->n_types; type++) {
		struct pmc_count **counts = layout->counts[type];
		double share = add_unseen(e, type);

		if (!share && !of_interval)
			pmc_record_warn(
				e->c->record,
				"the run was too short for every pass to have a turn; leave out --multiplex");
		for (size_t slot = 0; slot < PMC_MAX_COUNTERS && counts[slot]; slot++) {
			if (!share)
				counts[slot] = NULL;
			else if (!of_interval && !counts[slot]->share)
				counts[slot]->share = share;
		}
	}
}

/* With a @start, adds an interval. */
static int collect_turn(struct estimate *e, const struct pmc_interval_start *start, bool per_cpu,
			struct pmc_error *error)
{
	const struct pmc_reading *raw = e->raw;
	size_t n_rows = raw->head.region_counts.length;
	g_autofree struct pmc_cpu_counts *cpus =
		g_new(struct pmc_cpu_counts, raw->head.cpus.length);
	g_autofree struct pmc_owner_counts *owners = g_new(struct pmc_owner_counts, raw->n_owners);
	g_autofree struct pmc_region_counts *rows = g_new(struct pmc_region_counts, n_rows);
	g_autofree struct pmc_inner_calls *inner = g_new(struct pmc_inner_calls, n_rows + 1);
	g_autofree uint64_t *units = g_new(uint64_t, n_rows + 1);
	struct pmc_layout layout = e->c->layout[e->turn];
	struct pmc_interval_start before = { start ? start->elapsed_ns : 0 };
	struct pmc_collection c = *e->c;
	int err;

	e->made = *raw;
	e->made.cpus = cpus;
	e->made.owners = owners;
	e->made.region_counts = rows;
	e->made.inner_calls = inner;
	e->made.units = units;
	g_hash_table_remove_all(e->strata);
	weigh_totals(e);
	weigh_regions(e);
	scale_totals(e, owners);
	scale_regions(e, inner, units);
	note_shares(e, &layout, start);
	c.layout = &layout;
	c.reading = &e->made;
	c.pass = (int)e->turn;
	err = start ? pmc_collect_interval(&c, &before, per_cpu, error) :
		      pmc_collect_pass(&c, error);
	pmc_interval_start_clear(&before);
	return err;
}

static int collect(const struct pmc_collection *c, const struct pmc_reading *raw,
		   const struct pmc_interval_start *start, bool per_cpu, struct pmc_error *error)
{
	g_autoptr(GHashTable) strata =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_autofree struct pmc_cpu_counts *rest =
		g_new(struct pmc_cpu_counts, raw->head.cpus.length);
	struct estimate e = { c, raw, raw->turns->nr_programs, .strata = strata, .rest = rest };
	int err = 0;

	for (size_t program = 0; program < c->n_turns * e.n_types; program++) {
		struct pmc_count *const *counts =
			c->layout[program / e.n_types].counts[program % e.n_types];

		/* A pass has its events in the order of the list, and the first such is in all. */
		while (e.slots[program] < PMC_MAX_COUNTERS - 1 && counts[e.slots[program]] &&
		       counts[e.slots[program]]->role != PMC_ROLE_INSTRUCTIONS)
			e.slots[program]++;
	}
	for (; !err && e.turn < c->n_turns; e.turn++)
		err = collect_turn(&e, start, per_cpu, error);
	return err;
}

int pmc_collect_reading(struct pmc_collection *c, struct pmc_error *error)
{
	if ((c->reading->turns ? c->reading->turns->nr_turns : 1) != c->n_turns)
		return pmc_fail(error, -EPROTO,
				"the session does not count what it says that it does");
	if (c->n_turns == 1)
		return pmc_collect_pass(c, error);
	pmc_known_owners_read(c->owners, c->reading);
	c->record->multiplexed = true;
	return collect(c, c->reading, NULL, false, error);
}

/* A region's calls under one program, on all CPUs. */
struct sum {
	struct pmc_region_counts row;
	struct pmc_inner_calls inner;
	uint64_t units;
};

static void add_row(struct sum *sum, const struct pmc_region_counts *row,
		    const struct pmc_inner_calls *inner, uint64_t units, uint64_t sign)
{
	sum->row.calls += sign * row->calls;
	sum->row.ended += sign * row->ended;
	sum->units += sign * units;
	for (size_t slot = 0; slot < PMC_MAX_COUNTERS; slot++)
		sum->row.counts[slot].sum += sign * row->counts[slot].sum;
	for (size_t kind = 0; kind < PMC_CALL_KINDS; kind++)
		sum->inner.calls[kind] += sign * inner->calls[kind];
}

/* Counts are scaled by an interval's own instructions, so it is first made a reading of its own. */
static int collect_interval(const struct pmc_collection *c, struct pmc_interval_start *before,
			    bool per_cpu, struct pmc_error *error)
{
	const struct pmc_reading *now = c->reading;
	size_t n_programs = c->n_turns * now->turns->nr_programs, n_cpus = now->head.cpus.length;
	size_t n_sums = now->head.regions.length * n_programs,
	       n_rows = now->head.region_counts.length;
	g_autofree struct pmc_cpu_counts *cpus = g_new(struct pmc_cpu_counts, n_cpus);
	g_autofree struct pmc_region_counts *rows = g_new(struct pmc_region_counts, n_rows);
	g_autofree struct pmc_inner_calls *inner = g_new(struct pmc_inner_calls, n_rows + 1);
	g_autofree uint64_t *units = g_new(uint64_t, n_rows + 1);
	struct sum *sums = g_new0(struct sum, n_sums), *earlier = before->regions;
	struct pmc_reading change = *now;
	uint32_t n = 0;
	int err;

	for (size_t i = 0; i < n_cpus; i++) {
		size_t each = before->n_cpus / c->n_turns, turn = i / (n_cpus / c->n_turns);
		const struct pmc_cpu_counts *old =
			each ? find_cpu(before->cpus + turn * each, each, now->cpus[i].cpu) : NULL;

		cpus[i] = now->cpus[i];
		for (size_t slot = 0; old && slot < PMC_MAX_COUNTERS; slot++)
			cpus[i].counts[slot] -= old->counts[slot];
	}
	for (size_t i = 0; i < n_rows; i++) {
		const struct pmc_region_counts *row = &now->region_counts[i];

		add_row(&sums[row->region * n_programs + row->program], row, &now->inner_calls[i],
			now->units[i], 1);
	}
	for (size_t i = 0; i < n_sums; i++) {
		struct sum sum = sums[i];

		sum.row.region = i / n_programs;
		sum.row.program = i % n_programs;
		if (i < before->n_regions &&
		    !(now->regions[sum.row.region].kind & PMC_REGION_EMPTY))
			add_row(&sum, &earlier[i].row, &earlier[i].inner, earlier[i].units, -1);
		if (!sum.row.calls)
			continue;
		rows[n] = sum.row;
		inner[n] = sum.inner;
		units[n++] = sum.units;
	}
	change.cpus = cpus;
	change.n_owners = 0;
	change.region_counts = rows;
	change.inner_calls = inner;
	change.units = units;
	change.head.region_counts.length = n;
	err = collect(c, &change, before, per_cpu, error);
	pmc_interval_start_keep(before, now);
	g_free(before->regions);
	before->regions = sums;
	before->n_regions = n_sums;
	return err;
}

int pmc_collect_any_interval(struct pmc_collection *c, struct pmc_interval_start *before,
			     bool per_cpu, struct pmc_error *error)
{
	if (c->n_turns == 1)
		return pmc_collect_interval(c, before, per_cpu, error);
	c->record->multiplexed = true;
	return collect_interval(c, before, per_cpu, error);
}
