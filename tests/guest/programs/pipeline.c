// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * pipeline TURNS: a loop whose branches and misses are known, in ten calls of the region "work".
 *
 * A turn has 16 instructions. Three are conditional branches, two are direct jumps and one is an
 * indirect jump. Of its two loads, one misses L1 and the TLB; of its four stores, so does one.
 */
#include <stdlib.h>

#include <pmcctl/region.h>

#define CALLS 10
#define PAGE 4096
#define SIZE (256 * PAGE)

static DEFINE_PMC_REGION(work);

static char pages[2 * SIZE + PAGE] __attribute__((aligned(PAGE)));

static void turn(unsigned long turns)
{
	unsigned long offset = 0, scratch;

	asm volatile("lea 2f(%%rip), %%rdx\n"
		     "1: mov (%[pages], %[offset]), %[scratch]\n"
		     "mov %[scratch], %c[size](%[pages], %[offset])\n"
		     "mov 2048(%[near]), %[scratch]\n"
		     "mov %[scratch], 2056(%[near])\n"
		     "mov %[scratch], 2064(%[near])\n"
		     "mov %[scratch], 2072(%[near])\n"
		     "add %[page], %[offset]\n"
		     "and %[size] - 1, %[offset]\n"
		     "nop\n"
		     "jmp *%%rdx\n"
		     "2: jmp 3f\n"
		     "3: jmp 4f\n"
		     "4: js 5f\n"
		     "jo 5f\n"
		     "dec %[turns]\n"
		     "jnz 1b\n"
		     "5:"
		     : [turns] "+r"(turns), [offset] "+&r"(offset), [scratch] "=&r"(scratch)
		     : [pages] "r"(pages), [near] "r"(pages + 2UL * SIZE), [page] "i"(PAGE),
		       [size] "i"(SIZE)
		     : "rdx", "cc", "memory");
}

int main(int argc, char **argv)
{
	unsigned long turns = argc == 2 ? strtoul(argv[1], NULL, 10) / CALLS : 0;

	if (!turns)
		return 2;
	for (size_t i = 0; i < sizeof(pages); i += PAGE)
		pages[i] = 1;
	for (int i = 0; i < CALLS; i++) {
		PMC_REGION_SCOPE(work);

		turn(turns);
	}
	return 0;
}
