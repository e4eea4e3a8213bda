// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding a row in a table of built-in events. */
#include "lib/core/builtin.h"

#include "lib/common/text.h"

const struct pmc_builtin *pmc_builtin_first(const struct pmc_builtin *table, uint64_t core)
{
	const struct pmc_builtin *row = table;

	while (row->name && !(row->cores & core))
		row++;
	return row->name ? row : NULL;
}

const struct pmc_builtin *pmc_builtin_by_name(const struct pmc_builtin *table, uint64_t core,
					      const char *name)
{
	const struct pmc_builtin *row = pmc_builtin_first(table, core);

	while (row && !pmc_name_equal(name, row->name))
		row = pmc_builtin_first(row + 1, core);
	return row;
}

const struct pmc_builtin *pmc_builtin_by_role(const struct pmc_builtin *table, uint64_t core,
					      enum pmc_role role)
{
	const struct pmc_builtin *row = pmc_builtin_first(table, core);

	while (row && !(role && row->role == role))
		row = pmc_builtin_first(row + 1, core);
	return row;
}

const struct pmc_builtin *pmc_builtin_by_code(const struct pmc_builtin *table, uint64_t core,
					      uint64_t config, uint64_t offcore)
{
	const struct pmc_builtin *row = pmc_builtin_first(table, core);

	while (row && !(row->config == config && row->offcore == offcore))
		row = pmc_builtin_first(row + 1, core);
	return row;
}
