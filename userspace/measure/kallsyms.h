/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The functions of the running kernel. A name or a pattern is "FUNCTION" or "MODULE:FUNCTION". */
#ifndef PMC_MEASURE_KALLSYMS_H
#define PMC_MEASURE_KALLSYMS_H

#include <stdbool.h>
#include <stdint.h>

#include "output/sentences.h"

/* It is empty if the kernel does not list them. */
struct pmc_symbols *pmc_symbols_read(void);
/* Takes NULL. */
void pmc_symbols_free(struct pmc_symbols *symbols);
bool pmc_symbols_have_addresses(const struct pmc_symbols *symbols);

/*
 * Refuses @name unless it means one function. With no symbols the module has the last word. *@address
 * is 0 if it is not known.
 */
int pmc_symbols_find(const struct pmc_symbols *symbols, const char *name, uint64_t *address,
		     struct pmc_sentences *warnings, struct pmc_error *error);
/* Calls @take for each function that matches @pattern, a shell's. */
void pmc_symbols_match(const struct pmc_symbols *symbols, const char *pattern,
		       void (*take)(void *data, const char *name, uint64_t address), void *data);

#endif
