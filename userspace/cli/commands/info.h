/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Printing what pmcctl info has gathered. */
#ifndef PMC_CLI_COMMANDS_INFO_H
#define PMC_CLI_COMMANDS_INFO_H

#include <jansson.h>

#include "lib/event/event.h"
#include "report/render.h"

/* Every format comes from the one JSON object, so that they cannot disagree. */
int pmc_info_print(FILE *out, json_t *info, enum pmc_format format, struct pmc_error *error);
/* An array of the IDs of the errata of @encoding or, if that is NULL, of the whole core. */
json_t *pmc_errata_json(const struct pmc_core_type *type, const struct pmc_encoding *encoding);

#endif
