// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table that ends a report on several records: a row for each. */
#include "report/cells.h"
#include "report/page.h"

static const char *worst_verdict(const struct pmc_analysis *analysis)
{
	bool holds = false, inconclusive = false;

	for (size_t id = 0; id < PMC_IDENTITIES; id++) {
		enum pmc_identity_verdict verdict = analysis->identities[id].verdict;

		if (verdict == PMC_IDENTITY_VIOLATED)
			return "violated";
		holds |= verdict == PMC_IDENTITY_HOLDS;
		inconclusive |= verdict == PMC_IDENTITY_INCONCLUSIVE;
	}
	if (inconclusive)
		return holds ? "some hold" : "inconclusive";
	return holds ? "hold" : "not checkable";
}

static void add_row(struct pmc_table *table, const struct pmc_record *record, size_t position,
		    struct pmc_count_group group)
{
	g_autofree struct pmc_analysis *analysis = pmc_analyse(record, &PMC_SCOPE(group));
	char name[PMC_GROUP_NAME_SIZE], remarks[PMC_REMARKS_SIZE];
	struct pmc_metric worst = { 0 };

	pmc_table_row(table);
	if (record->label)
		pmc_table_text(table, "record", record->label);
	else
		pmc_table_textf(table, "record", "#%zu", position + 1);
	pmc_table_text(table, "host", record->machine.host);
	pmc_table_text(table, "target", record->command ?: record->target);
	pmc_table_text(table, "group", pmc_group_name(name, &group));
	pmc_for_each_level(level, analysis->scheme) {
		const struct pmc_metric *rate = &analysis->metrics[level->rate];

		pmc_cell_metric(table, level->name, level->rate, rate);
		worst.scaled |= rate->scaled;
		worst.untrustworthy |= rate->untrustworthy;
		if (rate->status == PMC_DERIVED)
			worst.status = PMC_DERIVED;
	}
	pmc_table_text(table, "identities", worst_verdict(analysis));
	pmc_table_textf(table, "remarks", "%s%s%s%s",
			pmc_record_counts_fills(record) ? "AMD's line fills " : "",
			record->machine.emulated == PMC_YES ? "emulated " : "",
			pmc_record_has_invalid(record) ? "invalid " : "",
			pmc_metric_remarks(remarks, &worst));
}

void pmc_write_summary(FILE *out, const GPtrArray *records)
{
	static const struct pmc_table_column columns[] = {
		{ "record", "<record" },  { "host", "<host" },
		{ "target", "<counted" }, { "group", "<" },
		{ "L1", ">L1" },	  { "L2", ">L2" },
		{ "L3", ">L3" },	  { "identities", "<identities" },
		{ "remarks", "<" },	  {}
	};
	struct pmc_table *table = pmc_table_open(out, columns, NULL);

	fprintf(out, "\nSummary of %u records: miss rates, as misses / (hits + misses)\n",
		records->len);
	for (size_t i = 0; i < records->len; i++) {
		const struct pmc_record *record = records->pdata[i];
		struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
		size_t n = pmc_record_main_group(record, groups) ?
				   1 :
				   pmc_record_groups(record, groups);

		for (size_t g = 0; g < n; g++)
			add_row(table, record, i, groups[g]);
	}
	pmc_table_close(table);
}
