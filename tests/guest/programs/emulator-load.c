// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Access patterns for testing the emulator itself: emulator-load PATTERN KIB COUNT makes COUNT
 * accesses to a buffer of KIB KiB, a power of two. It uses nothing of the product.
 */
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* In assembly, so that the compiler adds no access. ADVANCE moves %rcx on; %rdx is scratch. */
#define PATTERN(name, advance, access)                                             \
	static void name(char *buffer, size_t mask, size_t count)                  \
	{                                                                          \
		asm volatile("xor %%ecx, %%ecx; xor %%r9d, %%r9d\n"                \
			     "1: " advance "; and %2, %%rcx\n" access "\n"         \
			     "dec %0; jnz 1b"                                      \
			     : "+r"(count)                                         \
			     : "r"(buffer), "r"(mask)                              \
			     : "rax", "rcx", "rdx", "r9", "xmm0", "cc", "memory"); \
	}

#define LOAD "mov (%1,%%rcx), %%al"
#define NEXT_LINE "add $64, %%rcx"
/* Odd, so that it visits every line, and too long a step for the prefetcher. */
#define FAR_LINE "add $67 * 64, %%rcx"
#define RANDOM_BYTE \
	"imul $1103515245, %%r9, %%r9; add $12345, %%r9; mov %%r9, %%rcx; shr $24, %%rcx"

PATTERN(scan, NEXT_LINE, LOAD)
PATTERN(words, "add $8, %%rcx", LOAD)
PATTERN(stride, FAR_LINE, LOAD)
PATTERN(scatter, RANDOM_BYTE, LOAD)
PATTERN(conflict, "add $4096, %%rcx", LOAD)
PATTERN(stores, FAR_LINE, "mov %%al, (%1,%%rcx)")
PATTERN(updates, FAR_LINE, "incb (%1,%%rcx)")
PATTERN(vectors, FAR_LINE, "vmovdqa (%1,%%rcx), %%ymm0")
PATTERN(flush, FAR_LINE, "lea 256(%%rcx), %%rdx; clflush -256(%1,%%rdx); " LOAD)

static const struct {
	const char *name;
	void (*run)(char *buffer, size_t mask, size_t count);
} patterns[] = {
	{ "scan", scan },	{ "words", words },	  { "stride", stride },
	{ "scatter", scatter }, { "conflict", conflict }, { "stores", stores },
	{ "vectors", vectors }, { "flush", flush },	  { "updates", updates },
};

int main(int argc, char **argv)
{
	size_t size;
	char *buffer;

	if (argc != 4)
		errx(2, "usage: emulator-load PATTERN KIB COUNT");
	size = strtoul(argv[2], NULL, 0) * 1024;
	buffer = mmap(NULL, size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (buffer == MAP_FAILED)
		err(1, "mmap");
	for (size_t i = 0; i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (!strcmp(argv[1], patterns[i].name)) {
			patterns[i].run(buffer, size - 1, strtoul(argv[3], NULL, 0));
			return 0;
		}
	}
	errx(2, "no pattern %s", argv[1]);
}
