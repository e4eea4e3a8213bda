// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The planner against brute force, on random constraints, groups and limits. */
#include "lib/events.h"

#define MOST 8
#define ROUNDS 4000
#define IMPOSSIBLE 99U

static struct pmc_machine machine;
static struct pmc_event events[PMC_MAX_LISTED_EVENTS];
static struct pmc_event_list list = { .events = events };
static struct pmc_plan_options options;

static unsigned int below(unsigned int limit)
{
	static unsigned short seed[3] = { 1, 2, 3 };

	return (unsigned int)nrand48(seed) % limit;
}

static void invent_encoding(struct pmc_encoding *encoding, size_t type, bool may_lack)
{
	*encoding = (struct pmc_encoding){ .present = !may_lack || below(5), .config = 0x01d1 };
	encoding->counters = below(2) ? 1 + below(15) : 1U << below(4);
	encoding->fixed = below(5) ? -1 : (int)below(2);
	if (encoding->fixed >= 0 && !below(4))
		encoding->counters = 0;
	if (encoding->fixed < 0 && !below(4)) {
		encoding->config = type ? 0x01b7 : 0x012a;
		encoding->offcore = 0x10001 + below(4);
	}
}

static void invent(size_t count)
{
	unsigned int group = 0;

	machine = machine_named("meteorlake");
	machine.type_count = 1 + below(2);
	options = (struct pmc_plan_options){ .per_pass = below(3) ? 0 : 1 + below(3) };
	options.held_general[0] = below(8) ? 0 : 1U << below(4);
	options.held_fixed[0] = below(8) ? 0 : 1U << below(2);
	list.count = count;
	for (size_t i = 0; i < count; i++) {
		group += !!below(5);
		events[i] = (struct pmc_event){ .text = "x", .user = true, .group = group };
		for (size_t type = 0; type < machine.type_count; type++)
			invent_encoding(&events[i].on[type], type, type);
	}
}

/* Tries every counter for every event of @set. */
static bool try_all(unsigned int set, size_t type, uint32_t general, uint32_t fixed)
{
	const struct pmc_encoding *encoding;

	if (!set)
		return !options.per_pass || __builtin_popcount(general) <= (int)options.per_pass;
	encoding = &events[__builtin_ctz(set)].on[type];
	set &= set - 1;
	if (!encoding->present)
		return try_all(set, type, general, fixed);
	for (uint32_t counter = 1; counter < 16; counter <<= 1)
		if (counter & encoding->counters & ~general & ~options.held_general[type] &&
		    try_all(set, type, general | counter, fixed))
			return true;
	return encoding->fixed >= 0 && 1U << encoding->fixed & ~fixed & ~options.held_fixed[type] &&
	       try_all(set, type, general, fixed | 1U << encoding->fixed);
}

static bool is_a_pass(unsigned int set)
{
	for (size_t i = 1; i < list.count; i++)
		if (events[i].group && events[i].group == events[i - 1].group &&
		    (set >> i ^ set >> (i - 1)) & 1)
			return false;
	for (size_t type = 0; type < machine.type_count; type++) {
		unsigned int filters = 0;

		for (size_t i = 0; i < list.count; i++)
			if (set & 1U << i && events[i].on[type].present &&
			    events[i].on[type].offcore)
				filters |= 1U << (events[i].on[type].offcore & 7);
		if (__builtin_popcount(filters) > 2 || !try_all(set, type, 0, 0))
			return false;
	}
	return true;
}

static unsigned int fewest_passes(void)
{
	unsigned int fewest[1 << MOST] = {}, all = (1U << list.count) - 1;
	bool possible[1 << MOST];

	for (unsigned int set = 1; set <= all; set++) {
		possible[set] = is_a_pass(set);
		fewest[set] = IMPOSSIBLE;
		for (unsigned int part = set; part; part = (part - 1) & set)
			if (possible[part] && fewest[set ^ part] + 1 < fewest[set])
				fewest[set] = fewest[set ^ part] + 1;
	}
	return fewest[all];
}

static void check_counters(const struct pmc_plan_pass *pass, size_t type)
{
	uint32_t general = 0, fixed = 0;
	uint64_t filters[2] = {};

	for (size_t i = 0; i < pass->count; i++) {
		const struct pmc_encoding *encoding = &events[pass->events[i]].on[type];
		const struct pmc_placement *placement = &pass->on[type][i];
		uint32_t *taken = placement->fixed ? &fixed : &general;

		assert_int_equal(placement->used, encoding->present);
		if (!placement->used)
			continue;
		assert_true(placement->fixed ? (int)placement->index == encoding->fixed :
					       encoding->counters >> placement->index & 1);
		assert_false(*taken >> placement->index & 1);
		*taken |= 1U << placement->index;
		assert_int_equal(placement->offcore, encoding->offcore);
		if (placement->offcore && !filters[placement->offcore_slot])
			filters[placement->offcore_slot] = placement->offcore;
		assert_true(!placement->offcore ||
			    filters[placement->offcore_slot] == placement->offcore);
	}
	assert_false(general & options.held_general[type] || fixed & options.held_fixed[type]);
	assert_true(!options.per_pass || __builtin_popcount(general) <= (int)options.per_pass);
}

static void check_plan(const struct pmc_plan *plan)
{
	size_t pass_of[PMC_MAX_LISTED_EVENTS] = {};

	for (size_t i = 0; i < plan->count; i++) {
		for (size_t j = 0; j < plan->passes[i].count; j++) {
			assert_int_equal(pass_of[plan->passes[i].events[j]], 0);
			pass_of[plan->passes[i].events[j]] = i + 1;
		}
		for (size_t type = 0; type < machine.type_count; type++)
			check_counters(&plan->passes[i], type);
	}
	for (size_t i = 0; i < list.count; i++) {
		assert_true(pass_of[i]);
		if (i && events[i].group && events[i].group == events[i - 1].group)
			assert_int_equal(pass_of[i], pass_of[i - 1]);
	}
}

static void test_against_brute_force(void **state)
{
	unsigned int outcomes[3] = {};

	for (int round = 0; round < ROUNDS; round++) {
		struct pmc_plan plan;
		unsigned int fewest;
		int err;

		invent(1 + below(MOST));
		fewest = fewest_passes();
		err = pmc_plan_make(&plan, &machine, &list, &options, NULL);
		assert_int_equal(err ? IMPOSSIBLE : plan.count, fewest);
		if (!err)
			check_plan(&plan);
		outcomes[err ? 0 : fewest == 1 ? 1 : 2]++;
		pmc_plan_free(&plan);
	}
	for (size_t i = 0; i < PMC_COUNT_OF(outcomes); i++)
		assert_true(outcomes[i] > ROUNDS / 10);
}

static void test_longest_list(void **state)
{
	struct pmc_plan plan;

	invent(PMC_MAX_LISTED_EVENTS);
	options = (struct pmc_plan_options){};
	for (size_t i = 0; i < list.count; i++)
		events[i].group = 0;
	assert_int_equal(pmc_plan_make(&plan, &machine, &list, &options, NULL), 0);
	check_plan(&plan);
	pmc_plan_free(&plan);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_against_brute_force),
		cmocka_unit_test(test_longest_list),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
