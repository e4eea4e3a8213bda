// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Cache geometry, the sizes chosen from it, the access patterns and the choice of CPUs. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <glib.h>

#include "bench/pattern.h"
#include "bench/topology.h"
#include "lib/core/model.h"
#include "lib/vendor/identify.h"

#define K PMC_KIB
#define M PMC_MIB

static const struct pmc_core_type intel, zen = { .id = PMC_CORE_TYPE_ZEN };
static const struct pmc_cpuid *caches;
static uint32_t cache_leaf, extended_features;

static struct pmc_cpuid answer(uint32_t leaf, uint32_t subleaf)
{
	if (leaf == cache_leaf)
		return caches[subleaf];
	if (leaf == 0x80000001)
		return (struct pmc_cpuid){ .ecx = extended_features };
	return (struct pmc_cpuid){ .eax = leaf << 1 ? 0 : leaf + 0x20 };
}

/* A desktop Haswell: 8 ways of 64 sets, twice; 8 ways of 512; 16 ways of 8,192; an L4. */
static void leaf_4_gives_the_data_caches(void **state)
{
	static const struct pmc_cpuid haswell[] = {
		{ 0x1c004121, 0x01c0003f, 0x3f },   { 0x1c004122, 0x01c0003f, 0x7f },
		{ 0x1c004143, 0x01c0003f, 0x1ff },  { 0x1c03c163, 0x03c0003f, 0x1fff },
		{ 0x1c03c183, 0x03c0f03f, 0x1fff }, {},
	};
	struct pmc_geometry geometry;

	cache_leaf = 4;
	caches = haswell;
	assert_int_equal(pmc_geometry_describe(&geometry, &intel, answer, NULL), 0);
	assert_int_equal(geometry.size[PMC_L1], 32 * K);
	assert_int_equal(geometry.size[PMC_L2], 256 * K);
	assert_int_equal(geometry.size[PMC_L3], 8 * M);
}

/* A core complex with stacked cache: 8 ways of 64 sets, twice; 8 of 2,048; 16 of 98,304. */
static void amd_has_a_leaf_of_its_own(void **state)
{
	static const struct pmc_cpuid raphael[] = { { 0x4121, 0x01c0003f, 0x3f },
						    { 0x4122, 0x01c0003f, 0x3f },
						    { 0x4143, 0x01c0003f, 0x7ff },
						    { 0x3c163, 0x03c0003f, 0x17fff },
						    {} };
	struct pmc_geometry geometry;
	struct pmc_error error;

	cache_leaf = 0x8000001d;
	caches = raphael;
	extended_features = 1 << 22;
	assert_int_equal(pmc_geometry_describe(&geometry, &zen, answer, NULL), 0);
	assert_int_equal(geometry.size[PMC_L1], 32 * K);
	assert_int_equal(geometry.size[PMC_L2], M);
	assert_int_equal(geometry.size[PMC_L3], 96 * M);
	extended_features = ~extended_features;
	assert_int_equal(pmc_geometry_describe(&geometry, &zen, answer, &error), -ENODEV);
	assert_non_null(strstr(error.cause, "0x8000001d"));
}

/* None; no L2; an L1 of one line; an L3 of 4 TiB. */
static void implausible_caches_are_refused(void **state)
{
	static const struct pmc_cpuid l1 = { 0x21, 0x01c0003f, 0x3f };
	static const struct pmc_cpuid l2 = { 0x43, 0x01c0003f, 0x7ff };
	const struct pmc_cpuid bad[][4] = {
		{}, { l1 }, { { 0x21, 0x3f }, l2 }, { l1, l2, { 0x63, 0x03c0003f, UINT32_MAX } }
	};
	struct pmc_geometry geometry;

	cache_leaf = 4;
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
		caches = bad[i];
		assert_int_equal(pmc_geometry_describe(&geometry, &intel, answer, NULL), -ENODEV);
	}
}

static void working_sets_have_margin_on_both_sides(void **state)
{
	static const struct pmc_geometry machines[] = {
		{ { 32 * K, 256 * K, 2 * M } },	  { { 32 * K, M, 39424 * K } },
		{ { 48 * K, 1280 * K, 6 * M } },  { { 48 * K, 2 * M, 504 * M } },
		{ { 48 * K, 2560 * K, 12 * M } }, { { 32 * K, 4 * M, 36 * M } },
		{ { 32 * K, 512 * K, 4 * M } },	  { { 48 * K, M, 8 * M } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
		const size_t *size = machines[i].size;

		assert_in_range(pmc_working_set(&machines[i], PMC_L1), 1, size[PMC_L1] / 2);
		for (enum pmc_depth level = PMC_L2; level <= PMC_L3; level++)
			assert_in_range(pmc_working_set(&machines[i], level), 2 * size[level - 1],
					size[level] / 2);
		assert_true(pmc_working_set(&machines[i], PMC_L3) <= 16 * M);
	}
	assert_int_equal(pmc_working_set(&(struct pmc_geometry){ { 32 * K, 2 * M } }, PMC_L3), 0);
	assert_int_equal(
		pmc_working_set(&(struct pmc_geometry){ { 32 * K, 2 * M, 6 * M } }, PMC_L3), 0);
}

static struct pmc_geometry completed(const char *core, struct pmc_geometry geometry)
{
	struct pmc_machine machine;

	assert_int_equal(pmc_machine_by_name(&machine, core, NULL), 0);
	pmc_geometry_complete(&geometry, &machine.types[0]);
	pmc_machine_free(&machine);
	return geometry;
}

static void sets_fit_lion_coves_inner_l1_and_overflow_both(void **state)
{
	static const char *const cores[] = { "lunarlake_lioncove", "arrowlake_lioncove",
					     "pantherlake_cougarcove" };
	const struct pmc_geometry listed = { { 48 * K, 2560 * K, 12 * M } };
	struct pmc_geometry geometry;

	for (size_t i = 0; i < G_N_ELEMENTS(cores); i++) {
		geometry = completed(cores[i], listed);
		assert_int_equal(pmc_capacity(&geometry, PMC_L1), (48 + 192) * K);
		assert_int_equal(pmc_capacity(&geometry, PMC_L2), 2560 * K);
		assert_in_range(pmc_working_set(&geometry, PMC_L1), 1, 24 * K);
		assert_in_range(pmc_working_set(&geometry, PMC_L2), 3 * 240 * K, 1280 * K);
	}
	geometry = completed("lunarlake_skymont", listed);
	assert_int_equal(pmc_capacity(&geometry, PMC_L1), 48 * K);
}

static void a_chase_visits_every_line_in_no_order(void **state)
{
	static const size_t counts[] = { 1, 2, 64, 96, 1536, 4096, 81920 };

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
		size_t steps = 0, ascending = 0;
		struct pmc_lines lines;

		assert_int_equal(pmc_lines_map(&lines, counts[i], PMC_LINE, NULL), 0);
		pmc_lines_link(&lines);
		do {
			size_t from = lines.cursor;

			(steps % 2 ? pmc_chase : pmc_chase_four_words)(&lines, 1);
			assert_true(lines.cursor < counts[i] * PMC_LINE);
			ascending += lines.cursor == from + PMC_LINE;
		} while (++steps <= counts[i] && lines.cursor);
		assert_int_equal(steps, counts[i]);
		assert_true(ascending <= 8);
		pmc_lines_unmap(&lines);
	}
}

static size_t count_written(const struct pmc_lines *lines)
{
	size_t written = 0;

	for (size_t i = 0; i < lines->count; i++)
		written += *(long *)(lines->base + i * lines->stride + 8) != -1;
	return written;
}

static void stores_reach_each_line_and_spare_the_links(void **state)
{
	struct pmc_lines lines;

	assert_int_equal(pmc_lines_map(&lines, 4096, PMC_SPARSE, NULL), 0);
	memset(lines.base, 0xff, 4096 * PMC_SPARSE);
	pmc_lines_link(&lines);
	pmc_scatter_store(&lines, 1000);
	assert_int_equal(count_written(&lines), 1000);
	pmc_scatter_store(&lines, 3096);
	assert_int_equal(count_written(&lines), 4096);
	pmc_scatter_locked(&lines, 4096);
	pmc_scatter_forwarded(&lines, 4096);
	pmc_scan_store(&lines, 4096);
	pmc_chase(&lines, 4096);
	assert_int_equal(lines.cursor, 0);
	pmc_lines_unmap(&lines);
}

static void visitors_go_as_far_as_they_can(void **state)
{
	/* Two packages of two nodes; CPU 1 is CPU 0's sibling. */
	static const struct pmc_place all[] = {
		{ 0, 0, 0, 0 }, { 1, 0, 0, 0 }, { 2, 2, 0, 0 }, { 3, 3, 1, 0 },
		{ 4, 4, 2, 1 }, { 5, 5, 3, 1 }, { 6, 6, 2, 1 },
	};
	static const struct {
		size_t of, kept;
		unsigned int first;
	} cases[] = { { 7, 2, 4 }, { 4, 1, 3 }, { 3, 1, 2 }, { 2, 0, 0 } };

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct pmc_place places[G_N_ELEMENTS(all)];

		memcpy(places, all, sizeof(all));
		assert_int_equal(pmc_keep_furthest(places, cases[i].of, &all[0]), cases[i].kept);
		assert_int_equal(places[0].cpu, cases[i].first);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(leaf_4_gives_the_data_caches),
		cmocka_unit_test(amd_has_a_leaf_of_its_own),
		cmocka_unit_test(implausible_caches_are_refused),
		cmocka_unit_test(working_sets_have_margin_on_both_sides),
		cmocka_unit_test(sets_fit_lion_coves_inner_l1_and_overflow_both),
		cmocka_unit_test(a_chase_visits_every_line_in_no_order),
		cmocka_unit_test(stores_reach_each_line_and_spare_the_links),
		cmocka_unit_test(visitors_go_as_far_as_they_can),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
