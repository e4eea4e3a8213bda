// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Checks the instructions that the emulator runs in QEMU's place.
 *
 *	emulator-insn state	cpuid and rdpmc change their outputs and nothing else
 *	emulator-insn truth	prints the ground truth of 1000 rounds of a known loop
 *	emulator-insn cpuid LEAF SUBLEAF
 */
#include <cpuid.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARITHMETIC_AND_DIRECTION 0xcd5

struct state {
	uint64_t flags, rbx, rcx, rsi, rdi, r8, r15;
};

/* The flags come from an instruction in the same block, so QEMU has not yet worked them out. */
#define RUN(instruction)                                                                        \
	({                                                                                      \
		asm volatile("lea -128(%%rsp), %%rsp; std; sub %%rdi, %%rsi\n" instruction "\n" \
			     "pushf; pop %%rdx; cld; lea 128(%%rsp), %%rsp"                     \
			     : "=d"(s.flags), "+a"(rax), "+b"(s.rbx), "+c"(s.rcx), "+S"(s.rsi), \
			       "+D"(s.rdi), "+r"(r8), "+r"(r15)                                 \
			     :                                                                  \
			     : "cc");                                                           \
	})

enum instruction {
	NOP,
	RDPMC,
	CPUID
};

static struct state run(enum instruction instruction, uint64_t a, uint64_t b)
{
	register uint64_t r8 asm("r8") = a, r15 asm("r15") = b;
	struct state s = { .rbx = ~a, .rcx = 1, .rsi = a, .rdi = b };
	uint64_t rax = 0xa;

	if (instruction == NOP)
		RUN("nop");
	else if (instruction == RDPMC)
		RUN("rdpmc");
	else
		RUN("cpuid");
	s.flags &= ARITHMETIC_AND_DIRECTION;
	s.r8 = r8;
	s.r15 = r15;
	return s;
}

static void check_state(uint64_t a, uint64_t b)
{
	struct state want = run(NOP, a, b), got = run(RDPMC, a, b);

	if (memcmp(&want, &got, sizeof(want)))
		errx(1, "rdpmc changed a flag or register");
	got = run(CPUID, a, b);
	got.rbx = want.rbx;
	got.rcx = want.rcx;
	if (memcmp(&want, &got, sizeof(want)))
		errx(1, "cpuid changed a flag or register");
}

/* The least of several tries, since an interrupt adds its own. */
static uint32_t truth(uint32_t what)
{
	uint32_t least = UINT32_MAX, word = 0;

	for (int try = 0; try < 50; try++) {
		uint32_t count;

		asm volatile(
			"mov $0x4f000000, %%eax; mov %2, %%ecx; cpuid\n"
			"mov %%eax, %%esi; mov $1000, %%edi\n"
			"1: mov %1, %%eax; incl %1; xor %%ecx, %%ecx; rdpmc; dec %%edi; jnz 1b\n"
			"mov $0x4f000000, %%eax; mov %2, %%ecx; cpuid; sub %%esi, %%eax"
			: "=&a"(count), "+m"(word)
			: "r"(what)
			: "rbx", "rcx", "rdx", "rsi", "rdi", "cc");
		least = count < least ? count : least;
	}
	return least;
}

int main(int argc, char **argv)
{
	static const uint64_t values[] = { 0, 1, 0x10, INT64_MAX, INT64_MIN, UINT64_MAX };
	const size_t n = sizeof(values) / sizeof(*values);
	uint32_t a, b, c, d;

	if (argc == 2 && !strcmp(argv[1], "state")) {
		for (size_t i = 0; i < n * n; i++)
			check_state(values[i / n], values[i % n]);
	} else if (argc == 2 && !strcmp(argv[1], "truth")) {
		printf("%u %u %u %u %u\n", truth(0), truth(1), truth(2), truth(3), truth(4));
	} else if (argc == 4 && !strcmp(argv[1], "cpuid")) {
		__cpuid_count(strtoul(argv[2], NULL, 0), strtoul(argv[3], NULL, 0), a, b, c, d);
		printf("%x %x %x %x\n", a, b, c, d);
	} else {
		errx(2, "usage: emulator-insn state | truth | cpuid LEAF SUBLEAF");
	}
	return 0;
}
