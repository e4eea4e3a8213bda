// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lists of CPUs in the kernel's notation, "0,2-5". */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/machine/machine.h"

/* Far beyond any kernel's NR_CPUS. It keeps a mistyped range from asking for gigabytes. */
#define HIGHEST_CPU ((1UL << 20) - 1)

static bool read_number(const char **text, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return true;
}

static bool read_range(const char **text, unsigned long *first, unsigned long *last)
{
	if (!read_number(text, first))
		return false;
	*last = *first;
	if (**text == '-') {
		++*text;
		if (!read_number(text, last))
			return false;
	}
	return *first <= *last && (!**text || **text == ',');
}

static size_t count_below(const struct pmc_cpu_list *list, unsigned long cpu)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (list->cpus[middle] < cpu)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int add_range(struct pmc_cpu_list *list, unsigned long first, unsigned long last)
{
	size_t start = count_below(list, first), end = count_below(list, last + 1);
	size_t length = last - first + 1, tail = list->count - end;
	unsigned int *cpus = reallocarray(list->cpus, start + length + tail, sizeof(*cpus));

	if (!cpus)
		return -ENOMEM;
	memmove(cpus + start + length, cpus + end, tail * sizeof(*cpus));
	for (size_t i = 0; i < length; i++)
		cpus[start + i] = (unsigned int)(first + i);
	list->cpus = cpus;
	list->count = start + length + tail;
	return 0;
}

static int check_online(const struct pmc_cpu_list *online, unsigned long first, unsigned long last,
			struct pmc_error *error)
{
	for (unsigned long cpu = first; cpu <= last; cpu++) {
		char *text;

		if (cpu <= HIGHEST_CPU && pmc_cpu_list_find(online, (unsigned int)cpu) >= 0)
			continue;
		pmc_error_set(error, "CPU %lu is offline or does not exist", cpu);
		text = pmc_cpu_list_format(online);
		if (text)
			pmc_error_fix(error, "choose from the online CPUs: %s", text);
		free(text);
		return -EINVAL;
	}
	return 0;
}

static int add_ranges(struct pmc_cpu_list *list, const char *text,
		      const struct pmc_cpu_list *online, struct pmc_error *error)
{
	const char *next = text;

	do {
		unsigned long first, last;

		if (!read_range(&next, &first, &last) || last > HIGHEST_CPU) {
			pmc_error_set(error, "'%.100s' is not a list of CPUs", text);
			pmc_error_fix(error, "give CPU numbers and rising ranges, like 0,2-5");
			return -EINVAL;
		}
		if (online && check_online(online, first, last, error))
			return -EINVAL;
		if (add_range(list, first, last))
			return pmc_fail(error, -ENOMEM, "out of memory");
	} while (*next++);
	return 0;
}

int pmc_cpu_list_parse(struct pmc_cpu_list *list, const char *text,
		       const struct pmc_cpu_list *online, struct pmc_error *error)
{
	int err;

	*list = (struct pmc_cpu_list){};
	err = add_ranges(list, text, online, error);
	if (err)
		pmc_cpu_list_free(list);
	return err;
}

long pmc_cpu_list_find(const struct pmc_cpu_list *list, unsigned int cpu)
{
	size_t position = count_below(list, cpu);

	return position < list->count && list->cpus[position] == cpu ? (long)position : -1;
}

char *pmc_cpu_list_format(const struct pmc_cpu_list *list)
{
	char *text = malloc(list->count * sizeof("4294967295,") + 1), *end = text;

	if (!text)
		return NULL;
	*text = '\0';
	for (size_t i = 0; i < list->count; i++) {
		size_t first = i;

		while (i + 1 < list->count && list->cpus[i + 1] == list->cpus[i] + 1)
			i++;
		end += sprintf(end, "%s%u", first ? "," : "", list->cpus[first]);
		if (i > first)
			end += sprintf(end, "-%u", list->cpus[i]);
	}
	return text;
}

void pmc_cpu_list_free(struct pmc_cpu_list *list)
{
	free(list->cpus);
	*list = (struct pmc_cpu_list){};
}
