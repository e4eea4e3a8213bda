// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Counts its own loads through /dev/pmcctl as a 32-bit process. It uses no C library, so that
 * the tests need no 32-bit one. The exit status is the step that failed.
 */
#include <asm/fcntl.h>
#include <asm/unistd.h>

#include "../programs/request.h"

#define LOADS 1000000

static long call(long number, long first, long second, long third)
{
	asm volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(third) : "memory");
	return number;
}

static int run(void)
{
	static struct pmc_call region;
	static struct sections list;
	static struct results results;
	static struct pmc_program program;
	static struct pmc_pass_request pass;
	static struct pmc_open open;
	static struct pmc_read read;
	long device = call(__NR_open, (long)"/dev/pmcctl", O_RDWR, 0), handle;
	__u64 total;

	make_program(&program);
	pass = make_pass(&program);
	pass.target = PMC_TARGET_PROCESS;
	pass.pid = call(__NR_getpid, 0, 0, 0);
	open.results = empty_list(&list);
	if (call(__NR_ioctl, device, PMC_IOCTL_OPEN, (long)&open))
		return 1;
	if (list.head.length != 16 || list.words[0] != SECTION(PMC_RESULT_CROWDED, 8))
		return 8;
	pass.options = rate_option(&list, 65);
	if (!call(__NR_ioctl, device, PMC_IOCTL_PASS, (long)&pass) ||
	    pass.failure.reason != PMC_REASON_OPTION_MALFORMED)
		return 9;
	pass.options = rate_option(&list, 512);
	handle = call(__NR_ioctl, device, PMC_IOCTL_HANDLE, 0);
	if (handle < 0 || call(__NR_ioctl, device, PMC_IOCTL_PASS, (long)&pass))
		return 2;
	region.name = ADDRESS("narrow");
	if (call(__NR_ioctl, handle, PMC_IOCTL_BEGIN, (long)&region))
		return 3;
	make_loads(LOADS);
	if (call(__NR_ioctl, handle, PMC_IOCTL_END, (long)&region))
		return 4;
	read = make_read(open.session.id, &results);
	read.results = empty_list(&list);
	if (call(__NR_ioctl, device, PMC_IOCTL_READ, (long)&read))
		return 5;
	if (list.words[0] != SECTION(PMC_RESULT_INNER_CALLS, 24 * read.region_counts.length))
		return 10;
	total = total_of(LOAD_COLUMN, &read, &results);
	if (total < LOADS || total > LOADS + LOADS / 100)
		return 6;
	total = results.region_counts[read.region_counts.length - 1].counts[0].sum;
	return total < LOADS || total > LOADS + LOADS / 100 ? 7 : 0;
}

void start(void);

void start(void)
{
	call(__NR_exit, run(), 0, 0);
}
