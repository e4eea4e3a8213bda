/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The metrics that -M knows without the event tables. */
#ifndef PMC_ANALYSIS_METRICS_BUILTIN_H
#define PMC_ANALYSIS_METRICS_BUILTIN_H

#include <glib.h>

#include "lib/tables/metrics.h"

/*
 * The pmc_vendor_metrics of @type, or with NULL those of any core. They last as long as the process.
 * One that is in no group is only there for other formulas to name.
 */
const GArray *pmc_builtin_metrics(const struct pmc_core_type *type);
/* Whether some core has a built-in metric or group of this name. */
bool pmc_builtin_metric_exists(const char *name);

#endif
