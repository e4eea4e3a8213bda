/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Well-formed requests for /dev/pmcctl, for the programs that drive it without the library. */
#ifndef PMC_TEST_REQUEST_H
#define PMC_TEST_REQUEST_H

#include <cpuid.h>
#include <pmcctl/uapi.h>

#define ALL_LOADS (on_zen() ? 0x0129 : 0x81d0)
#define ADDRESS(pointer) ((__u64)(unsigned long)(pointer))
#define LENGTH(array) (sizeof(array) / sizeof(*(array)))
#define ARRAY(array) ((struct pmc_array){ ADDRESS(array), LENGTH(array), 0 })

struct results {
	struct pmc_cpu_counts cpus[8];
	struct pmc_region_info regions[64];
	struct pmc_region_counts region_counts[8 * 64];
};

/* A list of sections, with room for the inner calls of all of struct results. */
struct sections {
	struct pmc_sections head;
	__u64 words[1 + 3 * 8 * 64];
};

/* A section's header as a word of such a list. */
#define SECTION(type, size) ((__u64)(size) << 32 | (type))

enum column {
	LOAD_COLUMN,
	INSTRUCTION_COLUMN
};

static inline int on_zen(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	return ebx == signature_AMD_ebx;
}

/* User-mode loads on general counter 0, and instructions on fixed counter 0 or, on AMD, counter 1. */
static inline void make_program(struct pmc_program *program)
{
	*program = (struct pmc_program){ .nr_counters = 2 };
	program->counters[0] = (struct pmc_counter){ ALL_LOADS | PMC_SELECT_USER, 0, 0 };
	program->counters[1] = (struct pmc_counter){ PMC_SELECT_USER | PMC_SELECT_KERNEL, 0, 1 };
	if (!on_zen())
		return;
	program->core_type = PMC_CORE_TYPE_ZEN;
	program->counters[1] =
		(struct pmc_counter){ 0xc0 | PMC_SELECT_USER | PMC_SELECT_KERNEL, 1, 0 };
}

static inline struct pmc_pass_request make_pass(const struct pmc_program *program)
{
	return (struct pmc_pass_request){ .nr_programs = 1, .programs = ADDRESS(program) };
}

static inline struct pmc_read make_read(__u64 id, struct results *results)
{
	return (struct pmc_read){
		.id = id,
		.cpus = ARRAY(results->cpus),
		.regions = ARRAY(results->regions),
		.region_counts = ARRAY(results->region_counts),
	};
}

/* Returns the address of @list, which has become empty. */
static inline __u64 empty_list(struct sections *list)
{
	list->head = (struct pmc_sections){ sizeof(list->words), 0 };
	return ADDRESS(list);
}

/* Returns the address of @list, which has become one option. */
static inline __u64 rate_option(struct sections *list, __u64 per_ns)
{
	list->head = (struct pmc_sections){ sizeof(list->words), 16 };
	list->words[0] = SECTION(PMC_OPTION_RATE, 8);
	list->words[1] = per_ns;
	return ADDRESS(list);
}

static inline __u64 total_of(enum column column, const struct pmc_read *read,
			     const struct results *results)
{
	__u64 sum = 0;

	for (__u32 i = 0; i < read->cpus.length; i++)
		sum += results->cpus[i].counts[column];
	return sum;
}

static inline void make_loads(unsigned long count)
{
	static int word;

	asm volatile("1: mov (%1), %%eax; dec %0; jnz 1b" : "+r"(count) : "r"(&word) : "eax", "cc");
}

#endif
