// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes each of a session's requests again and again, with its first allocation failing, then
 * its second, and so on until none is left to fail. Needs a kernel with fault injection.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "request.h"

static int device, injector;

/* Returns whether the failure was still to come. If so, these two calls may be what it hits. */
static bool cancel_failure(void)
{
	char text[32] = "";
	bool to_come = pread(injector, text, sizeof(text) - 1, 0) < 0 || text[0] != '0';

	if (write(injector, "0", 1) != 1 && errno != EFAULT)
		err(1, "fail-nth");
	return to_come;
}

/* @undo follows each try, as the request may have taken effect in spite of the failure. */
static void starve(const char *name, unsigned long command, void *request, void (*undo)(void))
{
	int refused = 0;

	for (int nth = 1;; nth++) {
		char text[16];
		int length = snprintf(text, sizeof(text), "%d", nth), result;

		if (write(injector, text, length) != length)
			err(1, "fail-nth");
		result = ioctl(device, command, request) < 0 ? errno : 0;
		if (cancel_failure()) {
			if (result || !refused)
				errx(1, "%s: error %d after %d refusals", name, result, refused);
			printf("%s: %d failures injected, %d refused\n", name, nth - 1, refused);
			return;
		}
		if (result && result != ENOMEM && result != EFAULT)
			errx(1, "%s: error %d at allocation %d", name, result, nth);
		refused += !!result;
		if (undo)
			undo();
	}
}

static void reopen(void)
{
	close(device);
	device = open("/dev/pmcctl", O_RDWR);
}

int main(void)
{
	static const char probes[1][PMC_NAME_SIZE] = { "__x64_sys_sethostname" };
	static struct results results;
	struct pmc_pass_request pass;
	struct pmc_program program;
	struct pmc_open session = {};
	struct pmc_read read;

	injector = open("/proc/thread-self/fail-nth", O_RDWR);
	device = open("/dev/pmcctl", O_RDWR);
	if (injector < 0 || device < 0)
		err(1, "open");

	starve("open", PMC_IOCTL_OPEN, &session, reopen);
	make_program(&program);
	pass = make_pass(&program);
	pass.target = PMC_TARGET_PROCESS;
	pass.pid = getpid();
	pass.probes = ADDRESS(probes);
	pass.nr_probes = 1;
	pass.max_regions = 8;
	pass.max_tasks = 8;
	pass.max_calls = 2;
	starve("pass", PMC_IOCTL_PASS, &pass, NULL);

	/* Three instructions for each load. */
	make_loads(100000);
	read = make_read(session.session.id, &results);
	starve("read", PMC_IOCTL_READ, &read, NULL);
	return total_of(INSTRUCTION_COLUMN, &read, &results) < 300000;
}
