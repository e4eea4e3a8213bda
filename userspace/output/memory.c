// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Ending the tool when memory runs out. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "output/memory.h"
#include "output/message.h"

void *pmc_need(void *pointer)
{
	if (!pointer)
		exit(pmc_print_failure("out of memory"));
	return pointer;
}

static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *text, void *unused)
{
	exit(pmc_print_failure("%s", strstr(text, " allocat") ? "out of memory" : text));
}

static void *allocate(size_t size)
{
	return pmc_need(malloc(size));
}

void pmc_memory_init(void)
{
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
	json_set_alloc_funcs(allocate, free);
}
