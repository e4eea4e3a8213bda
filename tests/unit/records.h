/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Small records for the tests of the analysis and the renderers. */
#ifndef PMC_TESTS_RECORDS_H
#define PMC_TESTS_RECORDS_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/analysis.h"
#include "output/number.h"
#include "record/json.h"
#include "report/render.h"

/*
 * A record from words such as "l1_hit=900". Each may go on with ~ (scaled), ! (invalid),
 * pPASS, rRUN and cCPU, and its role with :u, :k or @CORE_TYPE: "l1_miss:u@cpu_atom=5~p1c3".
 */
struct pmc_record *pmc_test_record(const char *words);
/* Two runs of three passes on two sibling CPUs, with intervals, a region and a warning. */
struct pmc_record *pmc_test_full_record(void);
/* It lasts until the next call. */
const struct pmc_analysis *pmc_test_analyse(const char *words);
/* The text lasts until the next call. */
const char *pmc_test_render(const struct pmc_record *record, struct pmc_render_options options);
json_t *pmc_test_json(const struct pmc_record *record);
/* The value at a path such as "counts.0.count", which must exist. */
json_t *pmc_test_at(json_t *json, const char *path);

void pmc_test_contains(const char *text, const char *part, bool wanted, const char *file, int line);
#define assert_has(text, part) pmc_test_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) pmc_test_contains(text, part, false, __FILE__, __LINE__)
#define assert_near(value, wanted, within) assert_true(fabs((value) - (wanted)) <= (within))

#endif
