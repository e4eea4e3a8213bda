// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * task-memory children|threads COUNT MAX_TASKS
 * task-memory spawn COUNT
 *
 * Counts itself while it makes COUNT short-lived children, or COUNT threads that stay. Prints the
 * module's memory in bytes before and after, then its live tasks and its lost tasks. "spawn" only makes
 * the children, for a session that is running.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/device/pmu.h"
#include "lib/vendor/identify.h"

static void *stay(void *unused)
{
	pause();
	return NULL;
}

static void make_task(bool thread)
{
	pthread_attr_t small;
	pthread_t id;
	pid_t child;

	if (thread) {
		pthread_attr_init(&small);
		pthread_attr_setstacksize(&small, 64 << 10);
		if (pthread_create(&id, &small, stay, NULL))
			errx(1, "cannot start a thread");
		return;
	}
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): the child only exits. */
	child = vfork();
	if (!child)
		_exit(0);
	if (child < 0 || waitpid(child, NULL, 0) != child)
		err(1, "cannot start a child");
}

int main(int argc, char **argv)
{
	struct pmc_pass_request request = { .target = PMC_TARGET_PROCESS, .pid = getpid() };
	struct pmc_event_list events = { 0 };
	struct pmc_reading reading = { 0 };
	struct pmc_cpu_list all = { 0 };
	struct pmc_machine machine;
	struct pmc_pmu pmu = { 0 };
	struct pmc_error error;
	struct pmc_plan plan;

	if (argc == 3 && !strcmp(argv[1], "spawn")) {
		for (unsigned long left = strtoul(argv[2], NULL, 10); left; left--)
			make_task(false);
		return 0;
	}
	if (argc != 4)
		errx(2, "give children or threads, their number, and the size of the task table");
	request.max_tasks = strtoul(argv[3], NULL, 10);
	if (pmc_machine_detect(&machine, &error) ||
	    pmc_events_parse(&events, &machine, "instructions", &error) ||
	    pmc_plan_make(&plan, &machine, &events, NULL, &error) ||
	    pmc_device_open(&pmu.device, &error) ||
	    pmc_pmu_take(&pmu, &machine, &all, false, &error) ||
	    pmc_pmu_begin(&pmu, &plan.passes[0], false, request, &error) ||
	    pmc_device_read(&pmu.device, pmu.session.id, false, &reading, &error))
		errx(1, "%s", error.cause);
	printf("%llu ", reading.head.memory_bytes);
	for (unsigned long left = strtoul(argv[2], NULL, 10); left; left--)
		make_task(!strcmp(argv[1], "threads"));
	if (pmc_device_read(&pmu.device, pmu.session.id, false, &reading, &error))
		errx(1, "%s", error.cause);
	printf("%llu %u %llu\n", reading.head.memory_bytes, reading.head.tasks,
	       reading.head.tasks_lost);
	pmc_pmu_release(&pmu);
	return 0;
}
