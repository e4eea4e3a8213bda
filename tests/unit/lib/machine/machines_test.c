// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Real machines, described from their answers to CPUID. data/machines.txt gives the format. */
#include "lib/events.h"

#include "bench/geometry.h"
#include "lib/core/model.h"
#include "lib/machine/cpuid.h"

#define MACHINES "tests/unit/data/machines.txt"

static struct leaf {
	uint32_t leaf, subleaf;
	struct pmc_cpuid answer;
} leaves[32];
static size_t leaf_count;

static void read_leaves(char *text)
{
	leaf_count = 0;
	for (char *word = strtok(text, "\n "); word; word = strtok(NULL, "\n ")) {
		uint32_t values[6] = {};

		for (size_t i = 0; *word && i < PMC_COUNT_OF(values); i++)
			values[i] = (uint32_t)strtoul(word + !!i, &word, 16);
		assert_true(leaf_count < PMC_COUNT_OF(leaves));
		memcpy(&leaves[leaf_count++], values, sizeof(values));
	}
}

static struct pmc_cpuid answer(uint32_t leaf, uint32_t subleaf)
{
	uint32_t highest = leaves[0].answer.eax;

	if (!leaf && !leaves[0].answer.ebx)
		return (struct pmc_cpuid){ highest, 0x756e6547, 0x6c65746e, 0x49656e69 };
	if (leaf >> 31)
		highest = leaf == 0x80000000 ? leaf : answer(0x80000000, 0).eax;
	if (leaf > highest && leaf >> 30 != 1)
		fail_msg("leaf %#x is past the highest", leaf);
	for (size_t i = 0; i < leaf_count; i++)
		if (leaves[i].leaf == leaf && leaves[i].subleaf == subleaf)
			return leaves[i].answer;
	return (struct pmc_cpuid){};
}

/* In the form of the data file's columns. */
static void describe(char *text, size_t size, const struct pmc_core_type *type)
{
	struct pmc_geometry geometry = {};
	struct pmc_cpuid cache;
	uint32_t subleaf = 0;

	do
		cache = answer(pmc_is_zen(type) ? 0x8000001d : 4, subleaf++);
	while (pmc_geometry_add(&geometry, cache.eax, cache.ebx, cache.ecx));
	snprintf(text, size, "%s %s %u 0x%x 0x%x %u %zu %zu %zu", type->table ?: "-",
		 type->name ?: "-", type->version, type->general | type->avoided, type->fixed,
		 type->width, geometry.size[PMC_L1] / PMC_KIB, geometry.size[PMC_L2] / PMC_KIB,
		 geometry.size[PMC_L3] / PMC_KIB);
}

/* A name stands for SMT on and no hypervisor, either of which changes the counters. */
static bool agrees_with_name(const struct pmc_machine *machine, const struct pmc_core_type *type)
{
	struct pmc_core_type named;

	if (!type->table || machine->hypervisor)
		return true;
	named = machine_named(type->table).types[0];
	if (type->version <= 4 && named.general == 0xf && (type->general | type->avoided) == 0xff)
		named.general = 0xff;
	return named.general == (type->general | type->avoided) && named.fixed == type->fixed;
}

static bool is_right(char *line)
{
	char *expected = strchr(line, ' '), *answers = strstr(line, " 0.0="), got[128];
	struct pmc_machine machine;
	struct pmc_core_type type;

	assert_non_null(answers);
	*expected++ = '\0';
	*answers++ = '\0';
	read_leaves(answers);
	pmc_cpuid_machine(&machine, answer);
	pmc_cpuid_core_type(&type, &machine, answer);
	describe(got, sizeof(got), &type);
	if (strcmp(got, expected))
		print_message("%s is '%s', not '%s'\n", line, got, expected);
	else if (type.fixed && !type.fixed_width)
		print_message("%s has fixed counters of no width\n", line);
	else if (!agrees_with_name(&machine, &type))
		print_message("%s has other counters than %s by name\n", line, type.table);
	else
		return true;
	return false;
}

static void test_real_machines(void **state)
{
	FILE *file = fopen(MACHINES, "re");
	size_t rows = 0, right = 0;
	char line[1024];

	assert_non_null(file);
	while (fgets(line, sizeof(line), file)) {
		if (line[0] == '#' || line[0] == '\n')
			continue;
		rows++;
		right += is_right(line);
	}
	fclose(file);
	assert_true(rows);
	assert_int_equal(right, rows);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_real_machines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
