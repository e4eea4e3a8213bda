// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Adding what the module counted to a record, with everything that casts doubt on it. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "measure/details.h"

/* No program runs this many instructions without a load. */
#define SOME_WORK 1000
#define OFFLINE "CPU %u was offline for a part of the time"

static struct pmc_count *count_at(const struct pmc_collection *c, size_t program, size_t slot)
{
	if (program >= PMC_MAX_CORE_TYPES || slot >= PMC_MAX_COUNTERS)
		return NULL;
	return c->layout->counts[program][slot];
}

static enum pmc_status best_status(const struct pmc_collection *c)
{
	return c->n_turns > 1 ? PMC_ESTIMATED : PMC_COUNTED;
}

static enum pmc_status cpu_status(const struct pmc_collection *c, const struct pmc_cpu_counts *cpu)
{
	bool wrong = cpu->flags & PMC_CPU_INVALID || c->reading->head.tasks_lost;

	return wrong ? PMC_INVALID : best_status(c);
}

/* A CPU that no program fitted is missing from every total, so it spoils them all. */
static bool feeds(const struct pmc_cpu_counts *cpu, size_t program)
{
	return cpu->program == program || cpu->program >= PMC_MAX_CORE_TYPES;
}

/* A call carries its counts from one CPU to the next, so any bad CPU spoils every region. */
static enum pmc_status region_status(const struct pmc_collection *c)
{
	for (size_t i = 0; i < c->reading->head.cpus.length; i++) {
		if (cpu_status(c, &c->reading->cpus[i]) == PMC_INVALID)
			return PMC_INVALID;
	}
	return best_status(c);
}

int pmc_compare_cpus(const void *a, const void *b)
{
	const struct pmc_cpu_counts *left = a, *right = b;

	return (left->cpu > right->cpu) - (left->cpu < right->cpu);
}

static int add_to_owner(const struct pmc_collection *c, uint32_t owner,
			const struct pmc_cpu_counts *cpu, const __u64 *counts)
{
	struct pmc_where where = { c->run, c->pass, pmc_known_owner(c->owners, owner) };
	int err = 0;

	for (size_t slot = 0; !err && count_at(c, cpu->program, slot); slot++)
		err = pmc_record_add_to_owner(
			c->record, NULL, count_at(c, cpu->program, slot), where,
			&(struct pmc_value){ counts[slot], cpu_status(c, cpu) });
	return err;
}

/* What is left of each CPU's counts is the others'. */
static int add_owners(const struct pmc_collection *c)
{
	static const __u64 none[PMC_MAX_COUNTERS];
	const struct pmc_reading *reading = c->reading;
	size_t length = reading->head.cpus.length;
	g_autofree struct pmc_cpu_counts *rest = g_new(struct pmc_cpu_counts, length + 1);
	int err = 0;

	memcpy(rest, reading->cpus, length * sizeof(*rest));
	for (size_t i = 0; !err && i < reading->n_owners; i++) {
		const struct pmc_owner_counts *owner = &reading->owners[i];
		struct pmc_cpu_counts key = { .cpu = owner->cpu };
		struct pmc_cpu_counts *cpu =
			bsearch(&key, rest, length, sizeof(key), pmc_compare_cpus);

		for (size_t slot = 0; cpu && slot < PMC_MAX_COUNTERS; slot++)
			cpu->counts[slot] -= owner->counts[slot];
		if (cpu)
			err = add_to_owner(c, PMC_OWNER_FIRST + i, cpu, owner->counts);
	}
	for (size_t i = 0; !err && i < length; i++)
		if (memcmp(rest[i].counts, none, sizeof(none)) != 0)
			err = add_to_owner(c, PMC_OWNER_OTHER, &rest[i], rest[i].counts);
	return err;
}

static int add_total(const struct pmc_collection *c, size_t program, size_t slot)
{
	int err = 0;

	for (size_t i = 0; !err && i < c->reading->head.cpus.length; i++) {
		const struct pmc_cpu_counts *cpu = &c->reading->cpus[i];

		if (feeds(cpu, program))
			err = pmc_record_add(c->record, count_at(c, program, slot),
					     pmc_at(c->run, c->pass, (int)cpu->cpu),
					     cpu->counts[slot], cpu_status(c, cpu));
	}
	return err;
}

/* One warning for all the CPUs that have @flag. */
static void warn_of_cpus(const struct pmc_collection *c, uint32_t flag)
{
	size_t length = c->reading->head.cpus.length;
	struct pmc_cpu_list list = { g_new(unsigned int, length) };
	const char *trouble = pmc_cpu_trouble(flag);
	g_autofree char *text = NULL;

	for (size_t i = 0; i < length; i++) {
		if (c->reading->cpus[i].flags & flag)
			list.cpus[list.count++] = c->reading->cpus[i].cpu;
	}
	text = pmc_need(pmc_cpu_list_format(&list));
	if (list.count && trouble)
		pmc_record_warn(c->record, "the counts of CPU%s %s are invalid: %s",
				list.count > 1 ? "s" : "", text, trouble);
	else if (list.count)
		pmc_record_warn(c->record, "CPU%s %s %s offline for a part of the time",
				list.count > 1 ? "s" : "", text, list.count > 1 ? "were" : "was");
	g_free(list.cpus);
}

/* The module flags only the CPUs that come or go during a pass. */
static void warn_of_changes_between_passes(const struct pmc_collection *c)
{
	const struct pmc_reading *reading = c->reading;
	size_t length = reading->head.cpus.length;

	for (size_t i = 0; i < c->cpus->count; i++) {
		struct pmc_cpu_counts key = { .cpu = c->cpus->cpus[i] };

		if (!bsearch(&key, reading->cpus, length, sizeof(key), pmc_compare_cpus))
			pmc_record_warn(c->record, OFFLINE, key.cpu);
	}
	for (size_t i = 0; i < length; i++) {
		if (pmc_cpu_list_find(c->cpus, reading->cpus[i].cpu) < 0)
			pmc_record_warn(c->record, OFFLINE, reading->cpus[i].cpu);
	}
}

static void add_warnings(const struct pmc_collection *c)
{
	const struct pmc_read *head = &c->reading->head;
	struct pmc_record *record = c->record;

	warn_of_cpus(c, PMC_CPU_REPROGRAMMED);
	warn_of_cpus(c, PMC_CPU_JUMPED);
	warn_of_cpus(c, PMC_CPU_FAILED);
	warn_of_cpus(c, PMC_CPU_HOTPLUGGED);
	if (c->cpus)
		warn_of_changes_between_passes(c);
	if (head->tasks_lost)
		pmc_record_warn(
			record,
			"the counts are invalid: %llu tasks did not fit the task table; raise --max-tasks",
			head->tasks_lost);
	if (head->calls_without_region)
		pmc_record_warn(
			record,
			"the pool of regions is full, and %llu calls were lost; raise --max-regions",
			head->calls_without_region);
	if (head->calls_without_task)
		pmc_record_warn(
			record,
			"the task table was full, and calls were dropped %llu times; raise --max-tasks",
			head->calls_without_task);
	if (c->reading->parts && c->reading->parts->flags & PMC_PARTS_FULL)
		pmc_record_warn(
			record,
			"the table of parts was full, so some counts are under 'other' and not their owners; raise --max-parts above %u",
			c->reading->parts->max_parts);
	if (c->reading->parts && c->reading->parts->flags & PMC_PARTS_MOVED)
		pmc_record_warn(
			record,
			"a thread changed its name or cgroup after calling user regions, and its earlier calls are in the later part");
	if (c->reading->missed_calls)
		pmc_record_warn(
			record,
			"the kernel missed %" PRIu64
			" calls of probed functions and does not say which, so some have too few; they were nested too deeply, or need a higher --max-calls",
			c->reading->missed_calls);
	if (head->suspends)
		pmc_record_warn(
			record,
			"the machine was suspended %u time%s; nothing was counted in the gap",
			head->suspends, head->suspends > 1 ? "s" : "");
}

static uint64_t total_of(const struct pmc_collection *c, size_t program, size_t slot)
{
	uint64_t total = 0;

	for (size_t i = 0; i < c->reading->head.cpus.length; i++) {
		if (c->reading->cpus[i].program == program)
			total += c->reading->cpus[i].counts[slot];
	}
	return total;
}

/* A CPU that is counted as a whole runs at least the kernel code that reads it. */
static bool did_work(const struct pmc_collection *c, size_t program, enum pmc_mode mode)
{
	for (size_t slot = 0; count_at(c, program, slot); slot++) {
		const struct pmc_count *count = count_at(c, program, slot);

		if (count->role == PMC_ROLE_INSTRUCTIONS &&
		    (mode == PMC_MODE_ALL || count->mode == mode))
			return total_of(c, program, slot) >= SOME_WORK;
	}
	return !c->by_task && mode != PMC_MODE_USER;
}

/* KVM takes the selector of an event that its host forbids, and leaves the counter still. */
static void warn_of_filter(const struct pmc_collection *c, size_t program, size_t slot)
{
	const struct pmc_count *count = count_at(c, program, slot);

	if (c->layout->hypervisor &&
	    (count->role == PMC_ROLE_ALL_LOADS || count->role == PMC_ROLE_L1_HIT ||
	     count->role == PMC_ROLE_L1_ACCESSES) &&
	    !total_of(c, program, slot) && did_work(c, program, count->mode))
		pmc_record_warn(
			c->record,
			"%s counted nothing although code ran: the hypervisor may filter events, so trust no count of 0",
			count->event);
}

/* As the register had it: many machines boot with some of them off. */
static void add_prefetchers(const struct pmc_collection *c)
{
	struct pmc_record_machine *machine = &c->record->machine;
	bool on = false, off = false, known = true;

	for (size_t i = 0; i < c->reading->head.cpus.length; i++) {
		const struct pmc_cpu_counts *cpu = &c->reading->cpus[i];
		const struct pmc_count *first = count_at(c, cpu->program, 0);
		uint32_t mask;

		if (cpu->program >= PMC_MAX_CORE_TYPES || !(cpu->prefetch & PMC_PREFETCH_READ))
			continue;
		mask = c->layout->prefetch_masks[cpu->program];
		known = known && mask;
		on = on || ~cpu->prefetch & mask;
		off = off || cpu->prefetch & mask;
		if (first)
			pmc_record_add_prefetch_value(c->record, first->core_type,
						      cpu->prefetch & ~PMC_PREFETCH_READ);
	}
	machine->prefetchers_partly = on && off;
	machine->prefetchers = PMC_UNKNOWN;
	if (known && on != off)
		machine->prefetchers = on ? PMC_YES : PMC_NO;
}

static int explain(int err, struct pmc_error *error)
{
	return err ? pmc_fail(error, err, "a count or a CPU number is too large for a record") : 0;
}

static void prepare(struct pmc_collection *c, struct pmc_overheads *overheads)
{
	pmc_overheads_find(overheads, c->reading);
	c->overheads = overheads;
	c->status = region_status(c);
	c->time = pmc_record_find_count(c->record, PMC_DURATION_TIME, NULL);
}

int pmc_collect_pass(struct pmc_collection *c, struct pmc_error *error)
{
	struct pmc_overheads overheads;
	int err = 0;

	prepare(c, &overheads);
	if (c->time)
		err = pmc_record_add(c->record, c->time, pmc_at(c->run, c->pass, PMC_ALL),
				     c->reading->head.elapsed_ns, PMC_COUNTED);
	for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++) {
		for (size_t slot = 0; !err && count_at(c, program, slot); slot++) {
			err = add_total(c, program, slot);
			warn_of_filter(c, program, slot);
		}
	}
	pmc_known_owners_read(c->owners, c->reading);
	if (!err && c->reading->parts && c->reading->parts->by > PMC_BY_TARGET)
		err = add_owners(c);
	add_warnings(c);
	add_prefetchers(c);
	err = err ?: pmc_collect_regions(c);
	if (c->n_turns < 2 || !c->pass)
		c->record->elapsed += (double)c->reading->head.elapsed_ns / 1e9;
	return explain(err, error);
}

static int add_interval(const struct pmc_collection *c, const struct pmc_interval_start *before,
			size_t program, size_t slot, bool per_cpu)
{
	double time = (double)c->reading->head.elapsed_ns / 1e9;
	struct pmc_count *count = count_at(c, program, slot);
	enum pmc_status status = best_status(c);
	uint64_t sum = 0;
	int err = 0;

	for (size_t i = 0; !err && i < c->reading->head.cpus.length; i++) {
		const struct pmc_cpu_counts *cpu = &c->reading->cpus[i], *earlier = NULL;
		uint64_t change;

		if (!feeds(cpu, program))
			continue;
		if (before->n_cpus)
			earlier = bsearch(cpu, before->cpus, before->n_cpus, sizeof(*cpu),
					  pmc_compare_cpus);
		change = cpu->counts[slot] - (earlier ? earlier->counts[slot] : 0);
		sum += change;
		if (cpu_status(c, cpu) == PMC_INVALID)
			status = PMC_INVALID;
		if (per_cpu)
			err = pmc_record_add_interval(count, pmc_at(c->run, c->pass, (int)cpu->cpu),
						      time, change, cpu_status(c, cpu));
	}
	if (per_cpu)
		return err;
	return pmc_record_add_interval(count, pmc_at(c->run, c->pass, PMC_ALL), time, sum, status);
}

int pmc_collect_interval(struct pmc_collection *c, struct pmc_interval_start *before, bool per_cpu,
			 struct pmc_error *error)
{
	const struct pmc_reading *reading = c->reading;
	struct pmc_overheads overheads;
	int err = 0;

	prepare(c, &overheads);
	if (c->time && (c->n_turns < 2 || !c->pass))
		err = pmc_record_add_interval(c->time, pmc_at(c->run, c->pass, PMC_ALL),
					      (double)reading->head.elapsed_ns / 1e9,
					      reading->head.elapsed_ns - before->elapsed_ns,
					      PMC_COUNTED);
	for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++) {
		for (size_t slot = 0; !err && count_at(c, program, slot); slot++)
			err = add_interval(c, before, program, slot, per_cpu);
	}
	pmc_interval_start_keep(before, reading);
	return explain(err ?: pmc_collect_region_intervals(c, before), error);
}

void pmc_interval_start_keep(struct pmc_interval_start *start, const struct pmc_reading *reading)
{
	start->elapsed_ns = reading->head.elapsed_ns;
	start->n_cpus = reading->head.cpus.length;
	start->cpus = g_renew(struct pmc_cpu_counts, start->cpus, start->n_cpus + 1);
	memcpy(start->cpus, reading->cpus, start->n_cpus * sizeof(*start->cpus));
}

void pmc_interval_start_clear(struct pmc_interval_start *start)
{
	g_free(start->cpus);
	g_free(start->regions);
	*start = (struct pmc_interval_start){ 0 };
}
