// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The check's verdicts on machines that the emulator does not play, and its plan for each core. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "lib/vendor/identify.h"
#include "bench/check/check.h"
#include "bench/check/displacement.h"
#include "lib/amd/model.h"
#include "lib/intel/model.h"

static struct pmc_evidence evidence;

static void set(enum pmc_check_pattern pattern, unsigned int event, double value)
{
	evidence.samples[pattern][event] =
		(struct pmc_per_step){ true, false, value, value, value };
}

/* What truthful counters say of a chase whose loads these levels serve. */
static void serve(enum pmc_check_pattern chase, double l1, double l2, double l3, double memory)
{
	set(chase, PMC_ROLE_INSTRUCTIONS, 3);
	set(chase, PMC_ROLE_ALL_LOADS, 1);
	set(chase, PMC_ROLE_L1_HIT, l1);
	set(chase, PMC_ROLE_FB_HIT, 0);
	set(chase, PMC_ROLE_L1_MISS, l2 + l3 + memory);
	set(chase, PMC_ROLE_L1_FILLS, l2 + l3 + memory);
	set(chase, PMC_ROLE_L2_HIT, l2);
	set(chase, PMC_ROLE_L2_MISS, l3 + memory);
	set(chase, PMC_ROLE_LLC_REFERENCES, l3 + memory);
	set(chase, PMC_ROLE_L3_HIT, l3);
	set(chase, PMC_ROLE_READ_L3_HIT, l3);
	set(chase, PMC_ROLE_L3_MISS, memory);
	set(chase, PMC_ROLE_LLC_MISSES, memory);
}

static int ideal(void **state)
{
	evidence = (struct pmc_evidence){ .geometry = { { 32 << 10, 256 << 10, 8 << 20 } } };
	serve(PMC_CHASE_L1, 1, 0, 0, 0);
	serve(PMC_CHASE_L2, 0, 1, 0, 0);
	serve(PMC_CHASE_L3, 0, 0, 1, 0);
	serve(PMC_CHASE_MEMORY, 0, 0, 0, 1);
	return 0;
}

static enum pmc_verdict verdict_on(unsigned int event)
{
	enum pmc_verdict worst = PMC_NOT_CHECKED;
	struct pmc_judgement judgement;

	for (enum pmc_check_pattern pattern = 0; pattern < PMC_CHECK_PATTERNS; pattern++)
		if (pmc_judge_event(&evidence, pattern, event, &judgement) &&
		    judgement.verdict > worst)
			worst = judgement.verdict;
	return worst;
}

/* The roles with this verdict, as a bit for each. */
static unsigned int roles_that(enum pmc_verdict verdict)
{
	unsigned int roles = 0;

	for (enum pmc_role role = 0; role < PMC_ROLE_COUNT; role++)
		roles |= (verdict_on(role) == verdict) << role;
	return roles;
}

static void assert_passes(void)
{
	assert_int_equal(roles_that(PMC_FAIL), 0);
	assert_int_equal(roles_that(PMC_INCONCLUSIVE), 0);
	assert_int_equal(verdict_on(PMC_ROLE_L2_HIT), PMC_PASS);
}

static void scale(unsigned int event, double factor)
{
	for (enum pmc_check_pattern pattern = 0; pattern < PMC_CHECK_PATTERNS; pattern++)
		set(pattern, event, evidence.samples[pattern][event].mean * factor);
}

static void replacement_that_is_not_lru_passes(void **state)
{
	assert_passes();
	serve(PMC_CHASE_L2, 0.3, 0.7, 0, 0);
	serve(PMC_CHASE_L3, 0.02, 0.23, 0.75, 0);
	assert_passes();
}

static void colliding_pages_and_a_victim_l3_pass(void **state)
{
	serve(PMC_CHASE_L2, 0, 0.75, 0.25, 0);
	serve(PMC_CHASE_L3, 0, 0.1, 0.55, 0.35);
	assert_passes();
}

static void page_walks_and_prefetchers_pass(void **state)
{
	set(PMC_CHASE_MEMORY, PMC_ROLE_L1_FILLS, 2.1);
	assert_passes();
	set(PMC_CHASE_MEMORY, PMC_ROLE_LLC_MISSES, 4);
	assert_int_equal(verdict_on(PMC_ROLE_LLC_MISSES), PMC_FAIL);
	evidence.prefetchers = true;
	set(PMC_CHASE_MEMORY, PMC_ROLE_L2_HIT, 0.2);
	set(PMC_CHASE_MEMORY, PMC_ROLE_L2_MISS, 0.8);
	set(PMC_CHASE_MEMORY, PMC_ROLE_L3_MISS, 0.8);
	assert_passes();
}

/* The LLC events count the prefetch in the demand's place, so they confirm nothing. */
static void prefetch_flushed_lines(double share)
{
	serve(PMC_CHASE_MEMORY, 0, share / 2, share / 2, 1 - share);
	set(PMC_CHASE_MEMORY, PMC_ROLE_READ_L3_MISS, 1 - share);
	set(PMC_CHASE_MEMORY, PMC_ROLE_LLC_REFERENCES, 1);
	set(PMC_CHASE_MEMORY, PMC_ROLE_LLC_MISSES, 1);
}

static void prefetched_flushed_lines_are_inconclusive(void **state)
{
	for (int tenths = 4; tenths <= 10; tenths++) {
		evidence.prefetchers = tenths % 2;
		prefetch_flushed_lines(tenths / 10.0);
		assert_int_equal(roles_that(PMC_FAIL), 0);
		assert_int_equal(verdict_on(PMC_ROLE_L3_MISS), PMC_INCONCLUSIVE);
		/* As on E-cores. */
		evidence.samples[PMC_CHASE_MEMORY][PMC_ROLE_L3_MISS].measured = false;
		assert_int_equal(roles_that(PMC_FAIL), 0);
	}
}

static void prefetching_excuses_no_lost_or_doubled_load(void **state)
{
	prefetch_flushed_lines(0.3);
	scale(PMC_ROLE_L3_MISS, 0.6);
	assert_int_equal(roles_that(PMC_FAIL), 1 << PMC_ROLE_L3_MISS);
	ideal(state);
	set(PMC_CHASE_MEMORY, PMC_ROLE_L3_HIT, 1);
	assert_int_equal(roles_that(PMC_FAIL), 1 << PMC_ROLE_L3_HIT);
	ideal(state);
	set(PMC_CHASE_MEMORY, PMC_ROLE_L2_HIT, 1);
	evidence.samples[PMC_CHASE_MEMORY][PMC_ROLE_L3_MISS].measured = false;
	assert_int_equal(roles_that(PMC_FAIL), 1 << PMC_ROLE_L2_HIT);
}

static void a_core_without_l3_or_fill_events_passes(void **state)
{
	evidence.geometry.size[PMC_L3] = 0;
	serve(PMC_CHASE_L2, 0, 0.8, 0, 0.2);
	set(PMC_CHASE_L2, PMC_ROLE_LLC_REFERENCES, 1);
	for (enum pmc_check_pattern pattern = 0; pattern < PMC_CHECK_PATTERNS; pattern++) {
		evidence.samples[pattern][PMC_ROLE_L1_FILLS].measured = false;
		evidence.samples[pattern][PMC_ROLE_L3_MISS].measured = false;
	}
	for (enum pmc_role role = 0; role < PMC_ROLE_COUNT; role++)
		evidence.samples[PMC_CHASE_L3][role].measured = false;
	assert_passes();
	assert_int_equal(verdict_on(PMC_ROLE_L1_FILLS), PMC_NOT_CHECKED);
}

static void a_neighbour_that_owns_the_cache_is_inconclusive(void **state)
{
	serve(PMC_CHASE_L3, 0, 0, 0.1, 0.9);
	assert_int_equal(verdict_on(PMC_ROLE_L3_HIT), PMC_INCONCLUSIVE);
	assert_int_equal(roles_that(PMC_FAIL), 0);
}

static void a_larger_cache_than_cpuid_says_is_inconclusive(void **state)
{
	serve(PMC_CHASE_L3, 0, 1, 0, 0);
	assert_int_equal(verdict_on(PMC_ROLE_L3_HIT), PMC_INCONCLUSIVE);
	assert_int_equal(roles_that(PMC_FAIL), 0);
}

static void only_what_is_wrong_in_every_call_fails(void **state)
{
	struct pmc_per_step *sample = &evidence.samples[PMC_CHASE_L2][PMC_ROLE_L2_HIT];

	*sample = (struct pmc_per_step){ true, false, 0.5, 0.2, 0.99 };
	assert_int_equal(verdict_on(PMC_ROLE_L2_HIT), PMC_INCONCLUSIVE);
	sample->max = 0.7;
	assert_int_equal(verdict_on(PMC_ROLE_L2_HIT), PMC_FAIL);
	sample->disturbed = true;
	assert_int_equal(verdict_on(PMC_ROLE_L2_HIT), PMC_INCONCLUSIVE);
}

static void an_undercount_fails_even_where_l2_keeps_lines(void **state)
{
	serve(PMC_CHASE_L3, 0, 0.25, 0.75, 0);
	scale(PMC_ROLE_L3_HIT, 0.6);
	scale(PMC_ROLE_L3_MISS, 0.6);
	assert_int_equal(roles_that(PMC_FAIL), 1 << PMC_ROLE_L3_HIT | 1 << PMC_ROLE_L3_MISS);
}

/* The load events agree with each other, exactly as if the lines had been evicted. */
static void misattribution_fails_though_every_identity_holds(void **state)
{
	set(PMC_CHASE_L2, PMC_ROLE_L2_HIT, 0);
	set(PMC_CHASE_L2, PMC_ROLE_L2_MISS, 1);
	set(PMC_CHASE_L2, PMC_ROLE_L3_HIT, 1);
	assert_int_equal(roles_that(PMC_FAIL),
			 1 << PMC_ROLE_L2_HIT | 1 << PMC_ROLE_L2_MISS | 1 << PMC_ROLE_L3_HIT);
}

static void every_event_fails_when_it_counts_nothing(void **state)
{
	for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_L1_ACCESSES; role++) {
		ideal(state);
		scale(role, 0);
		if (verdict_on(role) != PMC_FAIL)
			fail_msg("%s can be dead unnoticed", pmc_role_id(role));
	}
}

#define BIT(role) (1U << PMC_ROLE_##role)

/* What truthful Zen counters say of a pattern. @ahead: the share that L1's prefetcher brought. */
static void fill(enum pmc_check_pattern pattern, double ahead, double l2, double l3, double near,
		 double far)
{
	set(pattern, PMC_ROLE_L1_ACCESSES, pattern == PMC_FOUR_WORDS ? 4 : 1);
	set(pattern, PMC_ROLE_DEMAND_FILLS, l2 + l3 + near + far);
	set(pattern, PMC_ROLE_FROM_L2, l2);
	set(pattern, PMC_ROLE_FROM_L3, l3);
	set(pattern, PMC_ROLE_FROM_NEAR_MEMORY, near);
	set(pattern, PMC_ROLE_FROM_FAR_MEMORY, far);
	set(pattern, PMC_ROLE_FROM_ELSEWHERE, 0);
	set(pattern, PMC_WITNESS_L2_REQUESTS, ahead + l2 + l3 + near + far);
	set(pattern, PMC_WITNESS_L2_MISSES, (pattern > PMC_CHASE_L2 ? ahead : 0) + l3 + near + far);
	set(pattern, PMC_WITNESS_PREFETCHES, ahead);
}

static void fill_flushed(double ahead, double l2, double near, double far)
{
	fill(PMC_CHASE_MEMORY, ahead, l2, 0, near, far);
	fill(PMC_FOUR_WORDS, ahead, l2, 0, near, far);
	fill(PMC_STORES_MEMORY, ahead, l2, 0, near, far);
}

/* A Zen 2, whose prefetchers stay on. */
static int ideal_zen(void **state)
{
	evidence = (struct pmc_evidence){ .geometry = { { 32 << 10, 512 << 10, 16 << 20 } },
					  .amd = true,
					  .prefetchers = true };
	fill(PMC_CHASE_L1, 0, 0, 0, 0, 0);
	fill(PMC_STORES_L1, 0, 0, 0, 0, 0);
	fill(PMC_CHASE_L2, 0, 1, 0, 0, 0);
	fill(PMC_CHASE_L3, 0, 0, 1, 0, 0);
	fill(PMC_STORES_L3, 0, 0, 1, 0, 0);
	fill_flushed(0, 0, 1, 0);
	fill(PMC_CHASE_FAR, 0, 0, 0, 0, 1);
	return 0;
}

static void assert_zen_passes(void)
{
	for (unsigned int event = PMC_ROLE_L1_ACCESSES; event < PMC_WITNESS_PREFETCHES; event++)
		if (verdict_on(event) != PMC_PASS)
			fail_msg("%s does not pass", pmc_check_event_name(event));
	for (enum pmc_check_pattern pattern = 0; pattern < PMC_CHECK_PATTERNS; pattern++)
		assert_true(isnan(pmc_sources_misfit(&evidence, pattern)));
}

static void assert_undecided(enum pmc_check_pattern pattern, enum pmc_role role, const char *why)
{
	struct pmc_judgement judgement;

	assert_int_equal(roles_that(PMC_FAIL), 0);
	assert_true(pmc_judge_event(&evidence, pattern, role, &judgement));
	assert_int_equal(judgement.verdict, PMC_INCONCLUSIVE);
	assert_non_null(strstr(judgement.why, why));
}

static void a_zen_that_speculates_prefetches_and_evicts_passes(void **state)
{
	assert_zen_passes();
	fill(PMC_CHASE_L1, 0, 0.2, 0, 0, 0);
	fill(PMC_CHASE_L2, 0.2, 0.6, 0.2, 0, 0);
	fill(PMC_CHASE_L3, 0.05, 0.3, 0.6, 0.05, 0);
	fill_flushed(0.1, 0.1, 0.8, 0);
	scale(PMC_ROLE_L1_ACCESSES, 1.1);
	assert_zen_passes();
}

static void lines_that_zen_prefetched_are_inconclusive(void **state)
{
	for (int tenths = 4; tenths <= 10; tenths++) {
		double ahead = tenths / 10.0;

		ideal_zen(state);
		fill_flushed(ahead, 0, 1 - ahead, 0);
		assert_undecided(PMC_CHASE_MEMORY, PMC_ROLE_DEMAND_FILLS, "prefetcher");
		ideal_zen(state);
		fill(PMC_CHASE_L2, ahead, 1 - ahead, 0, 0, 0);
		assert_undecided(PMC_CHASE_L2, PMC_ROLE_FROM_L2, "prefetcher");
	}
}

static void what_no_second_event_sees_on_zen_is_inconclusive(void **state)
{
	fill(PMC_CHASE_L3, 0, 0, 0.3, 0.7, 0);
	assert_undecided(PMC_CHASE_L3, PMC_ROLE_FROM_L3, "beyond L3");
	ideal_zen(state);
	fill_flushed(0, 0, 0.5, 0.5);
	assert_undecided(PMC_CHASE_MEMORY, PMC_ROLE_FROM_FAR_MEMORY, "other memory");
	ideal_zen(state);
	fill(PMC_CHASE_FAR, 0, 0, 0, 1, 0);
	assert_undecided(PMC_CHASE_FAR, PMC_ROLE_FROM_FAR_MEMORY, "other memory");
}

static void a_zen_event_that_is_dead_low_or_doubled_fails_alone(void **state)
{
	static const double factors[] = { 0, 0.6, 2 };

	for (enum pmc_role role = PMC_ROLE_L1_ACCESSES; role < PMC_ROLE_FROM_ELSEWHERE; role++) {
		for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
			ideal_zen(state);
			scale(role, factors[i]);
			assert_int_equal(roles_that(PMC_FAIL), 1U << role);
		}
	}
	ideal_zen(state);
	set(PMC_CHASE_L3, PMC_ROLE_FROM_ELSEWHERE, 1);
	assert_int_equal(roles_that(PMC_FAIL), BIT(FROM_ELSEWHERE));
}

/* As when a hypervisor forbids the events: no fill is not the same as an L1 hit. */
static void a_zen_that_counts_no_line_at_all_fails(void **state)
{
	for (unsigned int event = PMC_ROLE_DEMAND_FILLS; event < PMC_CHECK_EVENTS; event++)
		scale(event, 0);
	assert_int_equal(verdict_on(PMC_ROLE_DEMAND_FILLS), PMC_FAIL);
	assert_int_equal(verdict_on(PMC_WITNESS_L2_MISSES), PMC_FAIL);
}

static void zen_fills_that_add_up_can_still_fail(void **state)
{
	set(PMC_CHASE_L2, PMC_ROLE_FROM_L2, 0);
	set(PMC_CHASE_L2, PMC_ROLE_FROM_L3, 1);
	assert_int_equal(roles_that(PMC_FAIL), BIT(FROM_L2) | BIT(FROM_L3));
	ideal_zen(state);
	scale(PMC_ROLE_DEMAND_FILLS, 0.6);
	scale(PMC_ROLE_FROM_NEAR_MEMORY, 0.6);
	assert_int_equal(roles_that(PMC_FAIL), BIT(DEMAND_FILLS) | BIT(FROM_NEAR_MEMORY));
	ideal_zen(state);
	set(PMC_STORES_MEMORY, PMC_ROLE_DEMAND_FILLS, 0);
	set(PMC_STORES_MEMORY, PMC_ROLE_FROM_NEAR_MEMORY, 0);
	assert_int_equal(roles_that(PMC_FAIL), BIT(DEMAND_FILLS) | BIT(FROM_NEAR_MEMORY));
}

static void zen_sources_must_add_up_though_each_is_in_range(void **state)
{
	set(PMC_CHASE_MEMORY, PMC_ROLE_FROM_NEAR_MEMORY, 0.9);
	assert_int_equal(roles_that(PMC_FAIL), 0);
	assert_float_equal(pmc_sources_misfit(&evidence, PMC_CHASE_MEMORY), 0.9, 1e-6);
	assert_false(isnan(pmc_sources_misfit(&evidence, PMC_CHASE_MEMORY)));
	evidence.samples[PMC_CHASE_MEMORY][PMC_ROLE_FROM_NEAR_MEMORY].max = 1;
	assert_true(isnan(pmc_sources_misfit(&evidence, PMC_CHASE_MEMORY)));
}

static void every_zen_is_checked_with_its_own_codes(void **state)
{
	for (size_t i = 0; i < 2 * pmc_zen_model_count; i++) {
		struct pmc_event_list list = { 0 };
		struct pmc_machine machine;
		struct pmc_plan plan;

		assert_int_equal(pmc_machine_by_name(&machine, pmc_zen_models[i / 2].table, NULL),
				 0);
		/* Or the four of a hypervisor, with one dead. */
		machine.types[0].general = i % 2 ? 0xb : 0x3f;
		assert_int_equal(pmc_check_extra_events(&list, &machine, NULL), 0);
		assert_int_equal(pmc_plan_cache(&plan, &machine, &list, NULL, NULL), 0);
		assert_true(list.count >= 12);
		for (size_t event = 0; event < list.count; event++) {
			char code[8];

			snprintf(code, sizeof(code), "%03x",
				 (unsigned int)PMC_WIDE_EVENT(list.events[event].on[0].config));
			assert_non_null(strstr("0c0 076 120 029 043 060 064 05a", code));
		}
		pmc_plan_free(&plan);
		pmc_events_free(&list);
		pmc_machine_free(&machine);
	}
}

static void interrupts_do_not_fail_a_counter_that_must_see_them(void **state)
{
	struct pmc_per_step sample = { true, false, 4, 3.01, 9 };
	struct pmc_judgement judgement;

	pmc_judge_counter(&sample, PMC_ROLE_INSTRUCTIONS, true, &judgement);
	assert_int_equal(judgement.verdict, PMC_PASS);
	sample.min = 3.5;
	pmc_judge_counter(&sample, PMC_ROLE_INSTRUCTIONS, true, &judgement);
	assert_int_equal(judgement.verdict, PMC_INCONCLUSIVE);
	pmc_judge_counter(&sample, PMC_ROLE_INSTRUCTIONS, false, &judgement);
	assert_int_equal(judgement.verdict, PMC_FAIL);
}

static void assert_each_counter_is_planned(const struct pmc_machine *machine)
{
	struct pmc_event_list list = { 0 };
	struct pmc_error error;
	struct pmc_plan plan;

	if (pmc_check_counter_events(&list, machine, pmc_check_next_counters(machine, 0, 0),
				     &error) ||
	    pmc_plan_make(&plan, machine, &list, NULL, &error))
		fail_msg("%s: %s", machine->types[0].table, error.cause);
	for (size_t type = 0; type < machine->type_count; type++) {
		uint32_t used[2] = { 0 };

		for (size_t p = 0; p < plan.count; p++) {
			for (size_t i = 0; i < plan.passes[p].count; i++) {
				const struct pmc_placement *on = &plan.passes[p].on[type][i];
				const struct pmc_event *event =
					&list.events[plan.passes[p].events[i]];
				char name[32];

				if (!on->used)
					continue;
				used[on->fixed] |= 1U << on->index;
				snprintf(name, sizeof(name), "%scounter %u",
					 on->fixed ? "fixed " : "", on->index);
				assert_string_equal(event->text, name);
				assert_int_equal(event->kernel,
						 pmc_core_bit(&machine->types[type]) & BROADWELL &&
							 on->index >= 4);
				if (!on->fixed)
					assert_int_equal(on->selector & 0xffff, 0xc0);
			}
		}
		assert_int_equal(used[0], machine->types[type].general);
		assert_int_equal(used[1], machine->types[type].fixed & 0x4f);
	}
	pmc_plan_free(&plan);
	pmc_events_free(&list);
}

static void every_counter_of_every_core_is_planned(void **state)
{
	struct pmc_machine machine;

	for (size_t i = 0; i < pmc_model_count; i++) {
		assert_int_equal(pmc_machine_by_name(&machine, pmc_models[i].table, NULL), 0);
		assert_each_counter_is_planned(&machine);
		pmc_machine_free(&machine);
	}
	for (size_t i = 0; i < pmc_zen_model_count; i++) {
		assert_int_equal(pmc_machine_by_name(&machine, pmc_zen_models[i].table, NULL), 0);
		assert_each_counter_is_planned(&machine);
		pmc_machine_free(&machine);
	}
	assert_int_equal(pmc_machine_by_name(&machine, "lunarlake", NULL), 0);
	assert_each_counter_is_planned(&machine);
	pmc_machine_free(&machine);
	assert_int_equal(pmc_machine_by_name(&machine, "broadwell", NULL), 0);
	machine.types[0].general = 0xff; /* as with SMT off */
	assert_each_counter_is_planned(&machine);
	pmc_machine_free(&machine);
}

#define FIXED(n) (1ULL << (32 + (n)))

static struct pmc_machine named;
static struct pmc_check *check;

static void count(size_t type, unsigned int bit, double per_step)
{
	check->counters[type][bit] =
		(struct pmc_per_step){ true, false, per_step, per_step, per_step };
}

/* Truthful counters, where a step takes five cycles and the P-core has @width slots in each. */
static void begin_check(const char *model, double width)
{
	g_clear_pointer(&check, pmc_check_free);
	pmc_machine_free(&named);
	assert_int_equal(pmc_machine_by_name(&named, model, NULL), 0);
	check = pmc_check_new(&named);
	for (size_t type = 0; type < named.type_count; type++) {
		check->checked[type] = true;
		for (unsigned int bit = 0; bit <= 32; bit++)
			count(type, bit, 3);
		count(type, 33, 5);
		count(type, 34, 4);
		count(type, 35, 5 * width);
		count(type, 38, 3);
	}
}

static enum pmc_verdict conclude(uint64_t dead, uint64_t crowded)
{
	pmc_check_judge_counters(check, 0, dead, crowded);
	pmc_check_conclude(check);
	return check->verdict;
}

static bool says(const struct pmc_sentences *sentences, const char *text)
{
	pmc_for_each(const char, sentence, sentences->lines)
		if (strstr(sentence, text))
			return true;
	return false;
}

static void no_fixed_counter_is_skipped_in_silence(void **state)
{
	begin_check("lunarlake", 8);
	assert_int_equal(conclude(0, 0), PMC_PASS);
	assert_int_equal(check->n_rows, 10 + 4 + 8 + 6);
	assert_int_equal(check->doubts->lines->len, 2);
	assert_true(says(check->doubts, "Not checked: fixed counter 4 on core type atom"));
	assert_true(says(check->doubts, "Not checked: fixed counter 5 on core type atom"));
	for (int slots = 0; slots <= 4; slots++) {
		begin_check("lunarlake", 8);
		count(1, 38, slots);
		assert_int_equal(conclude(0, 0), slots == 2 || slots == 3 ? PMC_PASS : PMC_FAIL);
	}
}

static void slots_are_the_width_times_the_cycles(void **state)
{
	static const struct {
		const char *model;
		double width;
		enum pmc_verdict verdict;
	} cases[] = {
		{ "icelake", 5, PMC_PASS },	   { "icelake", 6, PMC_FAIL },
		{ "sapphirerapids", 6, PMC_PASS }, { "sapphirerapids", 3, PMC_PASS },
		{ "sapphirerapids", 1, PMC_FAIL }, { "lunarlake", 4, PMC_FAIL },
		{ "novalake", 10, PMC_PASS },	   { "novalake", 0, PMC_FAIL },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		begin_check(cases[i].model, cases[i].width);
		assert_int_equal(conclude(0, 0), cases[i].verdict);
	}
	begin_check("icelake", 5);
	count(0, 33, 0);
	assert_int_equal(conclude(0, 0), PMC_FAIL);
	assert_int_equal(check->failures->lines->len, 1);
	assert_true(says(check->failures, "fixed counter 1 counted 0"));
}

static void a_limit_on_counters_at_once_is_no_failure(void **state)
{
	const uint64_t crowded = 0x80 | FIXED(1);
	const uint64_t rounds[] = { 0x80, FIXED(1), FIXED(3), 0x7f | FIXED(0) | FIXED(2), 0 };
	uint64_t done = 0;

	begin_check("icelake", 5);
	for (size_t i = 0; i < sizeof(rounds) / sizeof(rounds[0]); done |= rounds[i++])
		assert_int_equal(pmc_check_next_counters(&named, done, crowded), rounds[i]);
	assert_int_equal(conclude(crowded, crowded), PMC_PASS);
	assert_true(says(check->doubts, "limit on counters at once"));
	assert_true(says(check->doubts, ": counter 7, fixed counter 1."));
	begin_check("icelake", 5);
	assert_int_equal(conclude(crowded, FIXED(1)), PMC_FAIL);
	assert_true(says(check->failures, "counter 7"));
	begin_check("icelake", 5);
	count(0, 7, 0);
	assert_int_equal(conclude(0x80, 0x80), PMC_FAIL);
	assert_false(says(check->doubts, "limit on counters at once"));
}

static void an_undecided_guest_is_told_of_its_cache_sizes(void **state)
{
	for (int guest = 0; guest <= 1; guest++) {
		begin_check("haswell", 0);
		named.hypervisor = guest;
		check->rows[check->n_rows++].judgement.verdict = PMC_INCONCLUSIVE;
		assert_int_equal(conclude(0, 0), PMC_INCONCLUSIVE);
		assert_int_equal(says(check->doubts, "host-cache-info=on"), guest);
	}
	begin_check("haswell", 0);
	named.hypervisor = true;
	assert_int_equal(conclude(0, 0), PMC_PASS);
	assert_int_equal(check->doubts->lines->len, 0);
}

static void a_guest_is_told_that_offcore_events_went_unchecked(void **state)
{
	for (int guest = 0; guest <= 1; guest++) {
		begin_check("haswell", 0);
		named.hypervisor = guest;
		check->record = pmc_record_new();
		pmc_check_judge_events(check);
		assert_int_equal(says(check->doubts, "Not checked: the offcore-response"), guest);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(replacement_that_is_not_lru_passes, ideal),
		cmocka_unit_test_setup(colliding_pages_and_a_victim_l3_pass, ideal),
		cmocka_unit_test_setup(page_walks_and_prefetchers_pass, ideal),
		cmocka_unit_test_setup(prefetched_flushed_lines_are_inconclusive, ideal),
		cmocka_unit_test_setup(prefetching_excuses_no_lost_or_doubled_load, ideal),
		cmocka_unit_test_setup(a_core_without_l3_or_fill_events_passes, ideal),
		cmocka_unit_test_setup(a_neighbour_that_owns_the_cache_is_inconclusive, ideal),
		cmocka_unit_test_setup(a_larger_cache_than_cpuid_says_is_inconclusive, ideal),
		cmocka_unit_test_setup(only_what_is_wrong_in_every_call_fails, ideal),
		cmocka_unit_test_setup(an_undercount_fails_even_where_l2_keeps_lines, ideal),
		cmocka_unit_test_setup(misattribution_fails_though_every_identity_holds, ideal),
		cmocka_unit_test(every_event_fails_when_it_counts_nothing),
		cmocka_unit_test_setup(a_zen_that_speculates_prefetches_and_evicts_passes,
				       ideal_zen),
		cmocka_unit_test_setup(lines_that_zen_prefetched_are_inconclusive, ideal_zen),
		cmocka_unit_test_setup(what_no_second_event_sees_on_zen_is_inconclusive, ideal_zen),
		cmocka_unit_test_setup(a_zen_event_that_is_dead_low_or_doubled_fails_alone,
				       ideal_zen),
		cmocka_unit_test_setup(a_zen_that_counts_no_line_at_all_fails, ideal_zen),
		cmocka_unit_test_setup(zen_fills_that_add_up_can_still_fail, ideal_zen),
		cmocka_unit_test_setup(zen_sources_must_add_up_though_each_is_in_range, ideal_zen),
		cmocka_unit_test(every_zen_is_checked_with_its_own_codes),
		cmocka_unit_test(interrupts_do_not_fail_a_counter_that_must_see_them),
		cmocka_unit_test(every_counter_of_every_core_is_planned),
		cmocka_unit_test(no_fixed_counter_is_skipped_in_silence),
		cmocka_unit_test(slots_are_the_width_times_the_cycles),
		cmocka_unit_test(a_limit_on_counters_at_once_is_no_failure),
		cmocka_unit_test(an_undecided_guest_is_told_of_its_cache_sizes),
		cmocka_unit_test(a_guest_is_told_that_offcore_events_went_unchecked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
