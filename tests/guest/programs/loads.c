// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes a known number of loads in user mode, and next to no others.
 *
 *	loads [-t THREADS] [-f PROCESSES] [-r CALLS] [-w] [-m] hit|miss LOADS
 *	loads [the same] chase LOADS BYTES
 *
 * Each thread of each process makes LOADS loads. "hit" reads one word again and again; "chase"
 * follows pointers through the lines of BYTES, a power of two, in a scattered order; "miss" is a
 * chase through 64 KiB, twice the L1. Setting a chase up takes stores, but no loads.
 *
 * -r  does it CALLS times, each in the user region "work", after one lap that warms the caches
 * -w  stops the process (SIGSTOP) once its threads exist, and works when it is continued
 * -m  moves each thread to the next CPU, and sleeps, between every tenth of the loads
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmcctl/region.h>

#define LINE 64
#define MISS_BYTES (64 << 10)
#define HUGE_PAGE (2UL << 20)
#define MOVES 10

static DEFINE_PMC_REGION(work);

static unsigned long loads, bytes, calls;
static int cpus; /* to move between, or 0 */
static pthread_barrier_t ready;

/* Many scattered pages can overfill some sets of a cache that has room; a huge page cannot. */
static char *allocate(unsigned long size)
{
	char *area;

	if (size <= MISS_BYTES || size > HUGE_PAGE)
		return mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	area = mmap(NULL, 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (area == MAP_FAILED)
		return area;
	area += -(unsigned long)area % HUGE_PAGE;
	madvise(area, HUGE_PAGE, MADV_HUGEPAGE);
	return area;
}

/* With a multiplier of 4k + 1 and an odd increment, the walk visits every line before it repeats. */
static void *make_chain(void)
{
	unsigned long size = bytes, mask = size / LINE - 1;
	char *lines = allocate(size);

	if (lines == MAP_FAILED)
		err(1, "mmap");
	for (unsigned long i = 0, line = 0; i <= mask; i++) {
		unsigned long next = (line * 1664525 + 1013904223) & mask;

		*(void **)(lines + line * LINE) = lines + next * LINE;
		line = next;
	}
	return lines;
}

/* Three instructions for each load. */
static void *follow(void *at, unsigned long count)
{
	if (count)
		asm volatile("1: mov (%0), %0; dec %1; jnz 1b"
			     : "+r"(at), "+r"(count)
			     :
			     : "memory");
	return at;
}

static void move_on(void)
{
	int cpu = (sched_getcpu() + 1) % cpus;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set) || sched_getcpu() != cpu)
		errx(1, "cannot move to CPU %d", cpu);
	usleep(1000);
}

static void *make_loads(void *at)
{
	if (!cpus)
		return follow(at, loads);
	for (int i = 0; i < MOVES; i++) {
		at = follow(at, loads / MOVES);
		move_on();
	}
	return follow(at, loads % MOVES);
}

static void *worker(void *unused)
{
	void *at = make_chain();

	pthread_barrier_wait(&ready);
	at = calls ? follow(at, bytes / LINE) : make_loads(at);
	for (unsigned long i = 0; i < calls; i++) {
		PMC_REGION_SCOPE(work);

		at = make_loads(at);
	}
	return NULL;
}

static void run_threads(unsigned long count, bool wait)
{
	pthread_t *threads = calloc(count, sizeof(*threads));

	pthread_barrier_init(&ready, NULL, count);
	for (unsigned long i = 1; i < count; i++) {
		if (!threads || pthread_create(&threads[i], NULL, worker, NULL))
			errx(1, "cannot start thread %lu", i);
	}
	if (wait)
		raise(SIGSTOP);
	worker(NULL);
	for (unsigned long i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

static void parse_pattern(int count, char **words)
{
	if (count == 2 && !strcmp(words[0], "hit"))
		bytes = LINE;
	else if (count == 2 && !strcmp(words[0], "miss"))
		bytes = MISS_BYTES;
	else if (count == 3 && !strcmp(words[0], "chase"))
		bytes = strtoul(words[2], NULL, 0);
	if (bytes < LINE || bytes & (bytes - 1))
		errx(2, "give 'hit LOADS', 'miss LOADS' or 'chase LOADS BYTES' (a power of two)");
	loads = strtoul(words[1], NULL, 0);
}

int main(int argc, char **argv)
{
	unsigned long threads = 1, processes = 1;
	bool stop = false;
	int key, status;

	while ((key = getopt(argc, argv, "t:f:r:wm")) != -1) {
		if (key == 't')
			threads = strtoul(optarg, NULL, 0);
		else if (key == 'f')
			processes = strtoul(optarg, NULL, 0);
		else if (key == 'r')
			calls = strtoul(optarg, NULL, 0);
		else if (key == 'w')
			stop = true;
		else if (key == 'm')
			cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
		else
			return 2;
	}
	parse_pattern(argc - optind, argv + optind);
	for (unsigned long i = 1; i < processes; i++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child) {
			run_threads(threads, false);
			return 0;
		}
	}
	run_threads(threads, stop);
	while (wait(&status) > 0) {
		if (status)
			return 1;
	}
	return 0;
}
