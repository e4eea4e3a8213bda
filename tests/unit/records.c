// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Small records for the tests of the analysis and the renderers. */
#include <stdlib.h>
#include <string.h>

#include "records.h"

static struct pmc_count *open_count(struct pmc_record *record, char *name)
{
	char *core_type = name, *event = strsep(&core_type, "@"), *mode = event;
	struct pmc_count *count = pmc_record_find_count(record, event, core_type);

	if (count)
		return count;
	count = pmc_record_add_count(record, event, core_type);
	count->role = pmc_role_from_id(strsep(&mode, ":"));
	if (mode)
		count->mode = *mode == 'u' ? PMC_MODE_USER : PMC_MODE_KERNEL;
	return count;
}

static void add_word(struct pmc_record *record, char *word)
{
	struct pmc_count *count = open_count(record, strsep(&word, "="));
	struct pmc_where where = {};
	enum pmc_status status = PMC_COUNTED;
	uint64_t value;

	if (!word)
		return;
	value = strtoull(word, &word, 10);
	while (*word) {
		char letter = *word++;
		int number = (int)strtol(word, &word, 10);

		if (letter == '~' || letter == '!')
			status = letter == '~' ? PMC_ESTIMATED : PMC_INVALID;
		else if (letter == 'p')
			where.pass = number;
		else if (letter == 'r')
			where.run = number;
		else
			where.part = (struct pmc_part){ PMC_PART_CPU, number };
	}
	assert_int_equal(pmc_record_add(record, count, where, value, status), 0);
}

struct pmc_record *pmc_test_record(const char *words)
{
	struct pmc_record *record = pmc_record_new();
	char *copy = strdup(words), *rest = copy;

	while (rest)
		add_word(record, strsep(&rest, "\n "));
	free(copy);
	return record;
}

static const struct {
	enum pmc_role role;
	const char *event, *name;
	unsigned int passes; /* a bit for each */
	uint64_t per_call;
} events[] = {
	{ PMC_ROLE_INSTRUCTIONS, "instructions", "INST_RETIRED.ANY", 7, 4000 },
	{ PMC_ROLE_ALL_LOADS, "0xd0:0x81", "MEM_UOPS_RETIRED.ALL_LOADS", 1, 1000 },
	{ PMC_ROLE_L1_HIT, "0xd1:0x01", "MEM_LOAD_UOPS_RETIRED.L1_HIT", 1, 880 },
	{ PMC_ROLE_FB_HIT, "0xd1:0x40", "MEM_LOAD_UOPS_RETIRED.HIT_LFB", 1, 80 },
	{ PMC_ROLE_L1_MISS, "0xd1:0x08", "MEM_LOAD_UOPS_RETIRED.L1_MISS", 3, 40 },
	{ PMC_ROLE_L2_HIT, "0xd1:0x02", "MEM_LOAD_UOPS_RETIRED.L2_HIT", 2, 20 },
	{ PMC_ROLE_L2_MISS, "0xd1:0x10", "MEM_LOAD_UOPS_RETIRED.L2_MISS", 6, 20 },
	{ PMC_ROLE_L3_HIT, "0xd1:0x04", "MEM_LOAD_UOPS_RETIRED.L3_HIT", 4, 15 },
	{ PMC_ROLE_L3_MISS, "0xd1:0x20", "MEM_LOAD_UOPS_RETIRED.L3_MISS", 4, 5 },
};

static void add_cell(struct pmc_record *record, struct pmc_count *count, struct pmc_where where)
{
	struct pmc_record_region *region = pmc_record_get_region(record, "mydriver", "rx_poll");
	uint64_t each = events[count->index].per_call, calls = where.part.id ? 100 : 400;
	uint64_t value = each * calls * (where.run ? 5 : 3);
	struct pmc_value in_region = {
		.count = each * calls,
		.calls = calls,
		.min = each - 1,
		.max = each + 1,
		.overhead = count->role == PMC_ROLE_INSTRUCTIONS ? 30 : 0,
		.overhead_spread = count->role == PMC_ROLE_INSTRUCTIONS ? 2 : 0,
	};

	assert_int_equal(pmc_record_add(record, count, where, value, PMC_COUNTED), 0);
	assert_int_equal(pmc_record_add_interval(count, where, 0.5, value, PMC_COUNTED), 0);
	assert_int_equal(pmc_record_add_in_region(record, region, count, where, &in_region), 0);
	if (!count->index)
		assert_int_equal(
			pmc_record_add_calls(record, region, where, calls, where.part.id, 0), 0);
}

static void add_cells(struct pmc_record *record, struct pmc_count *count)
{
	for (int run = 0; run < 2; run++) {
		for (int pass = 0; pass < 3; pass++) {
			if (events[count->index].passes >> pass & 1) {
				add_cell(record, count, pmc_at(run, pass, 0));
				add_cell(record, count, pmc_at(run, pass, 2));
			}
		}
	}
}

struct pmc_record *pmc_test_full_record(void)
{
	struct pmc_record *record = pmc_record_new();

	record->machine = (struct pmc_record_machine){
		"lab1",
		"A made-up CPU",
		"haswell",
		"0x28",
		"6.1.0",
		PMC_YES,
		PMC_NO,
		PMC_YES,
		{ [PMC_PART_CORE] = record->machine.holders[PMC_PART_CORE],
		  record->machine.holders[PMC_PART_SOCKET],
		  record->machine.holders[PMC_PART_NODE] },
		.prefetch_values = record->machine.prefetch_values,
	};
	pmc_record_set_holder(record, PMC_PART_CORE, 0, 0);
	pmc_record_set_holder(record, PMC_PART_CORE, 2, 0);
	record->version = "0.1.0";
	record->command = "./work";
	record->invocation = "pmcctl cache -r 2 -I 500 -- ./work";
	record->started = 1700000000;
	record->elapsed = 3;
	pmc_record_warn(record, "these counts are made up");
	for (size_t i = 0; i < sizeof(events) / sizeof(events[0]); i++) {
		struct pmc_count *count = pmc_record_add_count(record, events[i].event, NULL);

		count->role = events[i].role;
		count->name = events[i].name;
		add_cells(record, count);
	}
	return record;
}

const struct pmc_analysis *pmc_test_analyse(const char *words)
{
	static struct pmc_analysis *analysis;
	struct pmc_record *record = pmc_test_record(words);

	g_free(analysis);
	analysis = pmc_analyse(record, &(struct pmc_scope){ .run = PMC_ALL });
	pmc_record_free(record);
	return analysis;
}

const char *pmc_test_render(const struct pmc_record *record, struct pmc_render_options options)
{
	static char *text;
	size_t length;
	FILE *out;

	free(text);
	out = open_memstream(&text, &length);
	assert_int_equal(pmc_render(out, record, &options, NULL), 0);
	fclose(out);
	return text;
}

json_t *pmc_test_json(const struct pmc_record *record)
{
	return json_loads(pmc_test_render(record, (struct pmc_render_options){ PMC_FORMAT_JSON }),
			  0, NULL);
}

json_t *pmc_test_at(json_t *json, const char *path)
{
	char *copy = strdup(path), *rest = copy;

	while (rest) {
		const char *step = strsep(&rest, ".");

		if (json_is_array(json))
			json = json_array_get(json, strtoul(step, NULL, 10));
		else
			json = json_object_get(json, step);
	}
	free(copy);
	if (!json)
		fail_msg("no %s", path);
	return json;
}

void pmc_test_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
	if (!!strstr(text, part) == wanted)
		return;
	fprintf(stderr, "%s '%s' in:\n%s\n", wanted ? "no" : "unwanted", part, text);
	_fail(file, line);
}
