// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running the patterns of the check on one core, and finding their counts in a record. */
#include <math.h>
#include <sys/param.h>
#include <time.h>

#include "bench/check/cpu_patterns.h"
#include "bench/topology.h"
#include "lib/core/model.h"

/*
 * A call is long enough for the dozen loads around its loop to vanish in the tightest tolerance,
 * and short enough for most calls to fall between two timer interrupts.
 */
#define STEPS 4096
#define LEAST_ROUNDS 3
#define COUNTER_ROUNDS 32

static void add_pattern(struct pmc_cpu_patterns *core, enum pmc_check_pattern id,
			pmc_pattern *pattern, struct pmc_lines *lines, size_t steps)
{
	core->counted[id] = (struct pmc_counted_pattern){
		.region.name = pmc_check_pattern_name(id),
		.pattern = lines->count ? pattern : NULL,
		.lines = lines,
		.steps = steps,
	};
}

/*
 * Touches the lines first from another socket, if there is one. Whether another node of the same
 * socket is far depends on the core and the firmware, and a guest's sockets can be made up.
 */
static int link_far_lines(struct pmc_cpu_patterns *core, const struct pmc_machine *machine,
			  struct pmc_error *error)
{
	struct pmc_place home = pmc_place_of(core->cpu);

	for (size_t i = 0; !pmc_is_guest(machine) && i < machine->online.count; i++) {
		struct pmc_place away = pmc_place_of(machine->online.cpus[i]);
		int err;

		if (away.package == home.package || away.node == home.node ||
		    pmc_pin(away.cpu, NULL))
			continue;
		err = pmc_lines_map(&core->far, STEPS, PMC_SPARSE, error);
		if (err)
			return err;
		pmc_lines_keep_in_place(&core->far);
		pmc_lines_link(&core->far);
		return pmc_pin(core->cpu, error);
	}
	return 0;
}

int pmc_cpu_patterns_init(struct pmc_cpu_patterns *core, unsigned int cpu,
			  const struct pmc_machine *machine, size_t type, struct pmc_error *error)
{
	struct pmc_lines *lines = core->lines;
	int err;

	*core = (struct pmc_cpu_patterns){ .cpu = cpu };
	err = pmc_pin(cpu, error) ?:
				    pmc_geometry_read(&core->geometry, &machine->types[type], error);
	if (!err && pmc_is_zen(&machine->types[type]))
		err = link_far_lines(core, machine, error);
	if (err)
		return err;
	for (enum pmc_depth level = PMC_L1; level < PMC_DEPTHS; level++) {
		bool cold = level == PMC_MEMORY;
		size_t count = cold ? STEPS : pmc_working_set(&core->geometry, level) / PMC_LINE;

		if (count) {
			err = pmc_lines_map(&core->lines[level], count,
					    cold ? PMC_SPARSE : PMC_LINE, error);
			if (err)
				return err;
			pmc_lines_link(&core->lines[level]);
		}
		add_pattern(core, (enum pmc_check_pattern)level, pmc_chase, &lines[level],
			    MAX(count, STEPS));
	}
	add_pattern(core, PMC_FOUR_WORDS, pmc_chase_four_words, &lines[PMC_MEMORY], STEPS);
	add_pattern(core, PMC_STORES_L1, pmc_scatter_store, &lines[PMC_L1], STEPS);
	/* Stores that queue up can be retried, or fetched early as prefetches and not as demands. */
	add_pattern(core, PMC_STORES_L3, pmc_scatter_fenced, &lines[PMC_L3], STEPS);
	add_pattern(core, PMC_STORES_MEMORY, pmc_scatter_fenced, &lines[PMC_MEMORY], STEPS);
	add_pattern(core, PMC_CHASE_FAR, pmc_chase, &core->far, STEPS);
	return 0;
}

void pmc_cpu_patterns_free(struct pmc_cpu_patterns *core)
{
	for (enum pmc_depth level = PMC_L1; level < PMC_DEPTHS; level++)
		pmc_lines_unmap(&core->lines[level]);
	pmc_lines_unmap(&core->far);
}

static void warm(struct pmc_lines *lines, size_t laps)
{
	if (lines->count)
		pmc_chase(lines, laps * lines->count);
}

static void run_round(struct pmc_cpu_patterns *core)
{
	static const enum pmc_check_pattern cold[] = { PMC_CHASE_MEMORY, PMC_FOUR_WORDS,
						       PMC_STORES_MEMORY, PMC_CHASE_FAR };

	pmc_count_call(&core->counted[PMC_CHASE_L3]);
	pmc_count_call(&core->counted[PMC_STORES_L3]);
	/* A cache that resists scans lets new lines stay only once they have been used again. */
	warm(&core->lines[PMC_L2], 3);
	pmc_count_call(&core->counted[PMC_CHASE_L2]);
	warm(&core->lines[PMC_L1], 3);
	pmc_count_call(&core->counted[PMC_CHASE_L1]);
	pmc_count_call(&core->counted[PMC_STORES_L1]);
	for (size_t i = 0; i < G_N_ELEMENTS(cold); i++) {
		struct pmc_counted_pattern *counted = &core->counted[cold[i]];

		if (counted->pattern)
			pmc_lines_flush(counted->lines, 1);
		pmc_count_call(counted);
	}
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int pmc_run_all_patterns(void *context, struct pmc_error *error)
{
	struct pmc_cpu_patterns *core = context;
	double end = now() + core->seconds;
	unsigned long round = 0;

	warm(&core->lines[PMC_L3], 2);
	while (core->rounds ? round < core->rounds : round < LEAST_ROUNDS || now() < end) {
		run_round(core);
		round++;
	}
	core->rounds = round;
	return 0;
}

int pmc_run_chase_l1(void *context, struct pmc_error *error)
{
	struct pmc_cpu_patterns *core = context;

	for (int round = 0; round < COUNTER_ROUNDS; round++)
		pmc_count_call(&core->counted[PMC_CHASE_L1]);
	return 0;
}

static double less(uint64_t count, uint64_t overhead)
{
	return count > overhead ? (double)(count - overhead) : 0;
}

struct pmc_per_step pmc_per_step_of(const struct pmc_record *record, const struct pmc_count *count,
				    const struct pmc_counted_pattern *counted)
{
	const struct pmc_record_region *region =
		pmc_record_find_region(record, "user", counted->region.name);
	double steps = (double)counted->steps, sum = 0, calls = 0;
	struct pmc_per_step sample = { .min = INFINITY };
	const struct pmc_series *series;

	if (!count || !region || !counted->pattern)
		return (struct pmc_per_step){ 0 };
	series = pmc_record_series(region, count);
	for (int run = 0; run < record->n_runs; run++) {
		for (int pass = 0; pass < record->n_passes; pass++) {
			struct pmc_value value = pmc_series_get(series, pmc_at(run, pass, PMC_ALL));

			if (value.status == PMC_INVALID)
				return (struct pmc_per_step){ .measured = true, .disturbed = true };
			if (!pmc_usable(value.status) || !value.calls)
				continue;
			sum += less(value.count, value.calls * value.overhead);
			calls += (double)value.calls;
			sample.min = fmin(sample.min, less(value.min, value.overhead) / steps);
			sample.max = fmax(sample.max, less(value.max, value.overhead) / steps);
		}
	}
	if (!calls)
		return (struct pmc_per_step){ 0 };
	sample.measured = true;
	sample.mean = sum / calls / steps;
	return sample;
}
