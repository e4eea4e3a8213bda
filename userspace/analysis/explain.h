/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The analysis in words: sentences about a result, and the warnings that it earns. */
#ifndef PMC_ANALYSIS_EXPLAIN_H
#define PMC_ANALYSIS_EXPLAIN_H

#include "analysis/analysis.h"

struct pmc_sentences *pmc_explain(const struct pmc_analysis *analysis);
/* The words that qualify a figure, such as "estimated, untrustworthy"; or "". */
#define PMC_REMARKS_SIZE 64
char *pmc_metric_remarks(char buffer[PMC_REMARKS_SIZE], const struct pmc_metric *metric);

enum pmc_warning_flag {
	PMC_WARN_NET = 1, /* of regions with their overhead subtracted */
	PMC_WARN_RAW_TOO = 2,
	PMC_WARN_ALREADY_WARM = 4, /* a cold pass was run again, so a warm-up would not help */
};

/* The record's own, then what the analysis adds. */
struct pmc_sentences *pmc_collect_warnings(const struct pmc_record *record, unsigned int flags);

#endif
