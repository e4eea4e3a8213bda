// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Access patterns whose counts are known in advance, and the memory that they run on. */
#include <cpuid.h>
#include <emmintrin.h>
#include <errno.h>
#include <linux/mempolicy.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench/pattern.h"

#define HUGE_PAGE (2 * PMC_MIB)

int pmc_lines_map(struct pmc_lines *lines, size_t count, size_t stride, struct pmc_error *error)
{
	/* One line more, for the far end of a split load. */
	size_t bytes = roundup(count * stride + PMC_LINE, HUGE_PAGE);
	char *mapping = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (mapping == MAP_FAILED)
		return pmc_fail(error, -ENOMEM, "cannot map %zu MiB for an access pattern: %s",
				bytes / PMC_MIB, strerror(errno));
	*lines = (struct pmc_lines){
		.base = mapping + -(uintptr_t)mapping % HUGE_PAGE,
		.count = count,
		.stride = stride,
		.mapping = mapping,
		.mapped = bytes + HUGE_PAGE,
	};
	/* Huge pages spare TLB misses and spread lines evenly over the sets; small ones will do. */
	madvise(lines->base, bytes, MADV_HUGEPAGE);
	return 0;
}

/*
 * An explicit policy stops NUMA balancing from moving the pages to their readers. Without one, as
 * on a kernel without NUMA, the first touch still places them.
 */
void pmc_lines_keep_in_place(const struct pmc_lines *lines)
{
	syscall(SYS_mbind, lines->mapping, lines->mapped, MPOL_LOCAL, NULL, 0, 0);
}

void pmc_lines_unmap(struct pmc_lines *lines)
{
	if (lines->mapping)
		munmap(lines->mapping, lines->mapped);
	*lines = (struct pmc_lines){ 0 };
}

/* A permutation of the numbers of @bits bits: each step can be undone. It leaves 0 in place. */
static size_t shuffle(size_t i, unsigned int bits)
{
	size_t mask = (1UL << bits) - 1;

	for (int round = 0; round < 3; round++) {
		i = i * 0x9e3779b97f4a7c15 & mask;
		i ^= i >> (bits / 2 + 1);
	}
	return i;
}

/*
 * Links are offsets, which a prefetcher that looks for pointers in the data cannot follow. They
 * are written in the order of the chase, so linking leaves the caches as one lap does.
 */
void pmc_lines_link(struct pmc_lines *lines)
{
	size_t count = lines->count, stride = lines->stride, last = 0;
	char *base = lines->base;
	unsigned int bits = 0;

	while (1UL << bits < count)
		bits++;
	for (size_t i = 1; i < 1UL << bits; i++) {
		size_t next = shuffle(i, bits);

		if (next >= count)
			continue;
		*(size_t *)(base + last) = next * stride;
		last = next * stride;
	}
	*(size_t *)(base + last) = 0;
	lines->cursor = 0;
}

void pmc_lines_flush(const struct pmc_lines *lines, size_t nth)
{
	const char *end = lines->base + lines->count * lines->stride;
	size_t step = nth * lines->stride;

	_mm_mfence();
	for (const char *line = lines->base; line < end; line += step)
		_mm_clflush(line);
	_mm_mfence();
}

/* For the largest power of two that is at most the number of lines. */
static size_t index_mask(const struct pmc_lines *lines)
{
	return (1UL << (63 - __builtin_clzl(lines->count))) - 1;
}

/* clang-format off */
#define CHASE(before) ({							\
	asm volatile("1:" before						\
		     "mov (%[base],%[at]), %[at];"				\
		     "dec %[n];"						\
		     "jnz 1b"							\
		     : [at] "+r"(lines->cursor), [n] "+r"(n)			\
		     : [base] "r"(lines->base)					\
		     : "rax", "cc", "memory");				\
})

/*
 * The body finds its line at RDX. The generator has the full period modulo any power of two,
 * because its increment is odd and its multiplier is 1 modulo 4.
 */
#define SCATTER(body) ({							\
	asm volatile("1: imul $1664525, %%rcx;"					\
		     "add $1013904223, %%rcx;"					\
		     "and %[mask], %%rcx;"					\
		     "mov %%rcx, %%rdx;"					\
		     "imul %[stride], %%rdx;"					\
		     "add %[base], %%rdx;"					\
		     body ";"							\
		     "dec %[n];"						\
		     "jnz 1b"							\
		     : [n] "+&r"(n), "+&c"(lines->turn)			\
		     : [base] "r"(lines->base), [stride] "r"(lines->stride),	\
		       [mask] "r"(index_mask(lines))				\
		     : "rax", "rdx", "xmm0", "cc", "memory");				\
})

#define SCAN(body) ({							\
	asm volatile("mov %[base], %%rdx;"					\
		     "1:" body ";"						\
		     "add %[stride], %%rdx;"					\
		     "dec %[n];"						\
		     "jnz 1b"							\
		     : [n] "+&r"(n)						\
		     : [base] "r"(lines->base), [stride] "r"(lines->stride)	\
		     : "rax", "rdx", "cc", "memory");				\
})

#define READ_LINES(width, load, to)						\
	SCATTER(".set .Lbyte, 0; .rept 64 / " #width ";"			\
		load " .Lbyte(%%rdx), %%" to ";"				\
		".set .Lbyte, .Lbyte + " #width "; .endr")
/* clang-format on */

void pmc_chase(struct pmc_lines *lines, size_t n)
{
	CHASE("");
}

void pmc_chase_four_words(struct pmc_lines *lines, size_t n)
{
	CHASE("mov 8(%[base],%[at]), %%rax; mov 16(%[base],%[at]), %%rax;"
	      "mov 24(%[base],%[at]), %%rax;");
}

void pmc_scatter_load(struct pmc_lines *lines, size_t n)
{
	SCATTER("mov 8(%%rdx), %%rax");
}

void pmc_scatter_store(struct pmc_lines *lines, size_t n)
{
	SCATTER("mov %%rcx, 8(%%rdx)");
}

void pmc_scatter_fenced(struct pmc_lines *lines, size_t n)
{
	SCATTER("mov %%rcx, 8(%%rdx); mfence");
}

void pmc_scatter_forwarded(struct pmc_lines *lines, size_t n)
{
	SCATTER("mov %%rcx, 8(%%rdx); mov 8(%%rdx), %%rax");
}

void pmc_scatter_split(struct pmc_lines *lines, size_t n)
{
	SCATTER("mov 60(%%rdx), %%rax");
}

void pmc_scatter_prefetch(struct pmc_lines *lines, size_t n)
{
	SCATTER("prefetcht0 (%%rdx)");
}

void pmc_scatter_locked(struct pmc_lines *lines, size_t n)
{
	SCATTER("lock xadd %%rax, 8(%%rdx)");
}

static void read_1(struct pmc_lines *lines, size_t n)
{
	READ_LINES(1, "movzbl", "eax");
}

static void read_2(struct pmc_lines *lines, size_t n)
{
	READ_LINES(2, "movzwl", "eax");
}

static void read_4(struct pmc_lines *lines, size_t n)
{
	READ_LINES(4, "mov", "eax");
}

static void read_8(struct pmc_lines *lines, size_t n)
{
	READ_LINES(8, "mov", "rax");
}

static void read_16(struct pmc_lines *lines, size_t n)
{
	READ_LINES(16, "movdqa", "xmm0");
}

__attribute__((target("avx"))) static void read_32(struct pmc_lines *lines, size_t n)
{
	READ_LINES(32, "vmovdqa", "ymm0");
	__builtin_ia32_vzeroupper();
}

pmc_pattern *pmc_scatter_read(unsigned int width)
{
	static pmc_pattern *const reads[] = { read_1, read_2, read_4, read_8, read_16, read_32 };

	/* The built-in also asks whether the kernel saves the AVX registers. */
	if (width == 32 && !__builtin_cpu_supports("avx"))
		return NULL;
	for (size_t i = 0; i < sizeof(reads) / sizeof(reads[0]); i++)
		if (width == 1U << i)
			return reads[i];
	return NULL;
}

void pmc_scan_load(struct pmc_lines *lines, size_t n)
{
	SCAN("mov 8(%%rdx), %%rax");
}

void pmc_scan_store(struct pmc_lines *lines, size_t n)
{
	SCAN("mov %[n], 8(%%rdx)");
}

static void random_numbers(struct pmc_lines *lines, size_t n)
{
	asm volatile("1: rdrand %%rax; dec %[n]; jnz 1b" : [n] "+r"(n) : : "rax", "cc", "memory");
}

pmc_pattern *pmc_rdrand(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_RDRND ? random_numbers : NULL;
}
