// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * For LD_PRELOAD: answers CPUID from $FAKE_CPUID, so that the tool plans for another machine.
 * That has a line for each kind of core, in the form of tests/unit/data/machines.txt. The CPUs take
 * the kinds in turn.
 */
#include <asm/prctl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_LEAVES 256
#define CPUID_OPCODE "\x0f\xa2"

static struct leaf {
	unsigned int kind, number, subleaf, eax, ebx, ecx, edx;
} leaves[MAX_LEAVES];
static unsigned int n_leaves, n_kinds;

static struct leaf look_up(unsigned int number, unsigned int subleaf)
{
	unsigned int kind = sched_getcpu() % n_kinds;

	for (const struct leaf *leaf = leaves; leaf < leaves + n_leaves; leaf++)
		if (leaf->kind == kind && leaf->number == number && leaf->subleaf == subleaf)
			return *leaf;
	return (struct leaf){ 0 };
}

static void answer(int number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	struct leaf leaf;

	if (info->si_code != SI_KERNEL || memcmp((void *)regs[REG_RIP], CPUID_OPCODE, 2)) {
		signal(number, SIG_DFL);
		return;
	}
	leaf = look_up(regs[REG_RAX], regs[REG_RCX]);
	if (!(unsigned int)regs[REG_RAX] && !leaf.ebx) {
		memcpy(&leaf.ebx, "Genu", 4);
		memcpy(&leaf.edx, "ineI", 4);
		memcpy(&leaf.ecx, "ntel", 4);
	}
	regs[REG_RAX] = leaf.eax;
	regs[REG_RBX] = leaf.ebx;
	regs[REG_RCX] = leaf.ecx;
	regs[REG_RDX] = leaf.edx;
	regs[REG_RIP] += 2;
}

static __attribute__((constructor)) void start(void)
{
	struct sigaction action = { .sa_sigaction = answer, .sa_flags = SA_SIGINFO };

	n_kinds = 1;
	for (const char *at = getenv("FAKE_CPUID"); at && *at && n_leaves < MAX_LEAVES; at++) {
		struct leaf leaf = { .kind = n_kinds - 1 };

		n_kinds += *at == '\n';
		if (*at == ' ' && sscanf(at, " %x.%x=%x,%x,%x,%x", &leaf.number, &leaf.subleaf,
					 &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx) >= 3)
			leaves[n_leaves++] = leaf;
	}
	if (sigaction(SIGSEGV, &action, NULL) || syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0)) {
		perror("cannot make CPUID fault");
		_exit(125);
	}
}
