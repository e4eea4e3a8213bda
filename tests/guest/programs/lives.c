// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A program with regions, and things that happen to programs. Each call of "work" makes 1,000 loads.
 *
 *	lives signals    calls under a fast timer whose handler has a region; prints both numbers
 *	lives forks      11 calls, one of them around three kinds of fork; each child makes 10
 *	lives crash      20 calls, then a segmentation fault
 *	lives daemon     1 call, closes every descriptor, 19 more, and 5 in a new thread
 *	lives mute       1 call, forbids itself system calls, 1,000 more
 *	lives resident   200 calls of "walk", through 24 KiB that stay in L1
 *	lives locked     20 calls, with all new memory locked and a limit of 8 MiB on that
 *	lives scribble   1 call, then overwrites what it shares with the module
 *	lives spin       three threads make calls, fork and take signals until SIGTERM
 *	lives serve      takes a number of calls, "begin" or "end" from each line of /tmp/ask, and
 *	                 writes to /tmp/answer whether it has rdpmc
 *	lives sandboxed  the same, having first made opening a file fatal
 *	lives beacon     the same, with a second beacon that is two pages long
 */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmcctl/region.h>
#include <pmcctl/thread.h>

#define LOADS 1000
#define WALK_LINES 384

static DEFINE_PMC_REGION(work);
static DEFINE_PMC_REGION(handler);
static DEFINE_PMC_REGION(walk);

static volatile sig_atomic_t handled, ending, is_child;
static sigjmp_buf faulted;

static inline void make_loads(unsigned long count)
{
	static const int word;

	asm volatile("1: cmpl $0, %1; dec %0; jnz 1b" : "+r"(count) : "m"(word) : "cc");
}

static void *call(void *count)
{
	for (long i = 0; i < (long)count; i++) {
		PMC_REGION_SCOPE(work);

		make_loads(LOADS);
	}
	return NULL;
}

static void call_empty(void)
{
	PMC_REGION_SCOPE(walk);
}

static void on_timer(int number)
{
	PMC_REGION_SCOPE(handler);

	make_loads(LOADS / 10);
	handled++;
}

static void start_timer(void (*action)(int), long microseconds)
{
	signal(SIGALRM, action);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, microseconds }, { 0, microseconds } },
		  NULL);
}

static void reap(void)
{
	int status;

	while (wait(&status) > 0)
		if (status)
			errx(1, "a child ended with status %#x", status);
}

/* Empty calls, so that most signals land in the markers. */
static void signals(void)
{
	long calls = 0;

	call((void *)1);
	for (start_timer(on_timer, 5000); handled < 300; calls++)
		call_empty();
	start_timer(SIG_IGN, 0);
	printf("%ld %d\n", calls, handled);
}

static void forks(void)
{
	struct pmc_mark mark;

	pmc_region_begin(&work, &mark);
	is_child = !fork() || !_Fork() || !syscall(SYS_fork);
	make_loads(LOADS);
	pmc_region_end(&work, &mark);
	call((void *)10);
	if (!is_child)
		reap();
}

static void crash(void)
{
	call((void *)20);
	raise(SIGSEGV);
}

static void as_daemon(void)
{
	pthread_t thread;

	call((void *)1);
	closefrom(0);
	call((void *)19);
	pthread_create(&thread, NULL, call, (void *)5);
	pthread_join(thread, NULL);
}

static void mute(void)
{
	call((void *)1);
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT))
		err(1, "seccomp");
	call((void *)1000);
	syscall(SYS_exit, 0);
}

static void resident(void)
{
	static void *lines[WALK_LINES][8] __attribute__((aligned(4096)));
	void *at = lines;

	for (int i = 0; i < WALK_LINES; i++)
		lines[i][0] = lines[(i + 173) % WALK_LINES];
	for (int i = 0; i < 200; i++) {
		PMC_REGION_SCOPE(walk);

		for (int step = 0; step < WALK_LINES; step++)
			at = *(void *volatile *)at;
	}
}

static void locked(void)
{
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 8 << 20, 8 << 20 });
	if (mlockall(MCL_FUTURE))
		err(1, "mlockall");
	call((void *)20);
}

static void scribble(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned char *area = NULL;
	char line[256];

	call((void *)1);
	while (!area && fgets(line, sizeof(line), maps))
		if (strstr(line, "[pmcctl]"))
			area = (void *)strtoul(line, NULL, 16);
	if (!area)
		errx(1, "there is no area");
	for (size_t i = 0; i < (PMC_THREAD_FIRST_ROW + 8) * PMC_THREAD_PAGE_SIZE; i++)
		area[i] = random();
	usleep(1000);
	_exit(0);
}

/* The child goes on with whatever the signal interrupted. */
static void fork_in_handler(int number)
{
	on_timer(number);
	if (!is_child && handled % 20 == 0 && !fork())
		is_child = 1;
}

static void *spin_thread(void *unused)
{
	while (!ending) {
		for (int i = 0; i < 100; i++)
			call_empty();
		call((void *)1);
		if (is_child)
			_exit(0);
	}
	return NULL;
}

static void end(int number)
{
	ending = 1;
}

static void spin(void)
{
	pthread_t threads[2];

	signal(SIGTERM, end);
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, spin_thread, NULL);
	start_timer(fork_in_handler, 20000);
	spin_thread(NULL);
	start_timer(SIG_IGN, 0);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	if (!is_child)
		reap();
}

static void on_fault(int number)
{
	siglongjmp(faulted, 1);
}

static const char *try_rdpmc(void)
{
	const char *volatile result = "denied";

	signal(SIGSEGV, on_fault);
	if (!sigsetjmp(faulted, 1)) {
		asm volatile("rdpmc" : : "c"(0) : "eax", "edx");
		result = "granted";
	}
	signal(SIGSEGV, SIG_DFL);
	return result;
}

static void answer(int sandboxed)
{
	struct sock_filter no_open[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	FILE *in = fopen("/tmp/ask", "r+"), *out = fopen("/tmp/answer", "r+");
	struct pmc_mark mark;
	char line[32];

	if (!in || !out)
		err(1, "the pipes");
	if (sandboxed &&
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, no_open }))
		err(1, "seccomp");
	while (fgets(line, sizeof(line), in)) {
		if (!strcmp(line, "begin\n"))
			pmc_region_begin(&work, &mark);
		if (!strcmp(line, "end\n"))
			pmc_region_end(&work, &mark);
		call((void *)strtol(line, NULL, 10));
		fprintf(out, "%s\n", try_rdpmc());
		fflush(out);
	}
}

static void serve(void)
{
	answer(0);
}

static void sandboxed(void)
{
	answer(1);
}

static void long_beacon(void)
{
	int fd = memfd_create(PMC_BEACON_NAME, 0);

	if (ftruncate(fd, 8192) ||
	    mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		err(1, "the beacon");
	serve();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*live)(void);
	} lives[] = {
		{ "signals", signals },	  { "forks", forks },	     { "crash", crash },
		{ "daemon", as_daemon },  { "mute", mute },	     { "resident", resident },
		{ "scribble", scribble }, { "spin", spin },	     { "serve", serve },
		{ "locked", locked },	  { "beacon", long_beacon }, { "sandboxed", sandboxed },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(lives) / sizeof(lives[0]); i++) {
		if (!strcmp(argv[1], lives[i].name)) {
			lives[i].live();
			return 0;
		}
	}
	errx(2, "unknown mode");
}
