// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table that ends a report on several records: a row for each. */
#include "report/grid.h"

enum {
	RECORD,
	HOST,
	TARGET,
	GROUP,
	FIRST_RATE,
	IDENTITIES = FIRST_RATE + PMC_LEVELS,
	REMARKS
};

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

static void add_row(struct pmc_grid *grid, const struct pmc_record *record, size_t position,
		    struct pmc_count_group group)
{
	struct pmc_scope scope = PMC_SCOPE(group);
	char name[PMC_GROUP_NAME_SIZE], remarks[PMC_REMARKS_SIZE];
	struct pmc_metric worst = { 0 };
	struct pmc_analysis analysis;

	pmc_analyse(record, &scope, &analysis);
	pmc_grid_row(grid);
	if (record->label)
		pmc_grid_text(grid, RECORD, record->label);
	else
		pmc_grid_textf(grid, RECORD, "#%zu", position + 1);
	pmc_grid_text(grid, HOST, record->machine.host);
	pmc_grid_text(grid, TARGET, record->command ? record->command : record->target);
	pmc_grid_text(grid, GROUP, pmc_group_name(name, &group));
	for (int i = 0; i < PMC_LEVELS; i++) {
		const struct pmc_metric *rate = &analysis.metrics[pmc_levels[i].rate];

		pmc_grid_metric(grid, FIRST_RATE + i, pmc_levels[i].rate, rate);
		worst.scaled |= rate->scaled;
		worst.untrustworthy |= rate->untrustworthy;
		if (rate->status == PMC_DERIVED)
			worst.status = PMC_DERIVED;
	}
	pmc_grid_text(grid, IDENTITIES, worst_verdict(&analysis));
	pmc_grid_textf(grid, REMARKS, "%s%s%s",
		       record->machine.emulated == PMC_YES ? "emulated " : "",
		       pmc_record_has_invalid(record) ? "invalid " : "",
		       pmc_metric_remarks(remarks, &worst));
}

void pmc_write_summary(struct pmc_page *page, const struct pmc_records *list)
{
	static const char *const titles[] = {
		"<record", "<host", "<counted", "<", ">L1", ">L2", ">L3", "<identities", "<", NULL,
	};
	struct pmc_grid grid;

	fprintf(page->out, "\nSummary of %zu records: miss rates, as misses / (hits + misses)\n",
		list->n);
	pmc_grid_open(&grid, page, titles);
	for (size_t i = 0; i < list->n; i++) {
		const struct pmc_record *record = list->items[i];
		struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
		size_t n = pmc_record_main_group(record, groups) ?
				   1 :
				   pmc_record_groups(record, groups);

		for (size_t g = 0; g < n; g++)
			add_row(&grid, record, i, groups[g]);
	}
	pmc_grid_close(&grid);
}
