// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * stress SEED OPERATIONS: several processes do everything to the module at once. It judges no
 * result; a kernel built with checks does. It prints how often each kind of operation succeeded,
 * and fails if one never did.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmcctl/region.h>
#include <pmcctl/thread.h>

#include "request.h"

#define CGROUPS "/sys/fs/cgroup"
#define WORKERS 4
#define OPERATIONS_PER_ROUND 10000
#define EXTRA_ROUNDS 10
#define CONTESTS_PER_WORKER 100

/* Far from all else, so that a damaged address cannot make the kernel write to our own data. */
#define ARENA_ADDRESS 0x123400000000
static struct arena {
	struct results results;
	struct pmc_program program, later_turn;
	char probes[2][PMC_NAME_SIZE];
	struct pmc_probe_spec specs[9];
	__s32 targets[2];
	char note[256];
	struct sections options;
	struct {
		struct pmc_sections head;
		char bytes[1 << 20];
	} details;
} *arena;

static struct tally {
	unsigned long tried, succeeded;
} *tallies;

/* The one kind that is not drawn: it begins each round, with nothing else under way. */
#define CONTEST 0

/* The workers share one open device, so that each can use the session that another started. */
static int device = -1, handle = -1;

static long below(long limit)
{
	return random() % limit;
}

static bool write_file(const char *path, const char *text)
{
	int file = open(path, O_WRONLY);
	bool written = file >= 0 && write(file, text, strlen(text)) >= 0;

	close(file);
	return written;
}

static bool load(const char *name, const char *parameters)
{
	char path[4096];
	bool loaded;
	int file;

	snprintf(path, sizeof(path), "%s/%s.ko", getenv("PMCCTL_MODULES"), name);
	file = open(path, O_RDONLY);
	loaded = !syscall(SYS_finit_module, file, parameters, 0);
	close(file);
	return loaded;
}

static bool unload(const char *name)
{
	return !syscall(SYS_delete_module, name, O_NONBLOCK);
}

static struct pmc_device_status status(void)
{
	struct pmc_device_status now = {};

	ioctl(device, PMC_IOCTL_STATUS, &now);
	return now;
}

static __u64 some_session(void)
{
	struct pmc_device_status now = status();

	return now.live.id ?: now.stopped.id;
}

static const char *const functions[] = { "pmc_test_probed", "schedule",	      "vfs_write",
					 "do_exit",	    "try_to_wake_up", "pmc_tree_leaf" };
static const char *const cgroups[] = { CGROUPS, CGROUPS "/stress" };

static void add_option(struct pmc_pass_request *pass, __u32 type, const void *content, __u32 size)
{
	struct sections *list = &arena->options;

	if (!pass->options)
		pass->options = empty_list(list);
	list->words[list->head.length / 8] = SECTION(type, size);
	memcpy(list->words + list->head.length / 8 + 1, content, size);
	list->head.length += 8 + size;
}

static void add_target(struct pmc_pass_request *pass)
{
	static int cgroup = -1;
	struct pmc_target_list list = { ADDRESS(arena->targets), 2 };

	pass->target = below(PMC_TARGET_CGROUP + 1);
	if (pass->target == PMC_TARGET_CPUS)
		return;
	arena->targets[0] = getpid();
	arena->targets[1] = getppid();
	if (pass->target == PMC_TARGET_CGROUP) {
		close(cgroup);
		cgroup = open(cgroups[below(2)], O_RDONLY);
		arena->targets[0] = cgroup;
	}
	if (pass->target == PMC_TARGET_CGROUP || pass->target == PMC_TARGET_EXEC)
		list.count = 1;
	add_option(pass, PMC_OPTION_TARGETS, &list, sizeof(list));
}

static bool attach(void)
{
	struct pmc_attachment attachment = { ADDRESS(arena->specs), LENGTH(arena->specs),
					     below(4) };
	const struct pmc_probe_spec specs[LENGTH(arena->specs)] = {
		{ "pmc_tree_branch", 0, PMC_PROBE_FUNCTION, PMC_PROBE_MATCHED },
		{ "schedule", 0, PMC_PROBE_FUNCTION },
		{ "hrtimer_cancel", 0, PMC_PROBE_FUNCTION }, /* which stopping a pass calls */
		{ "write", SYS_write, PMC_PROBE_SYSCALL },
		{ "ioctl", SYS_ioctl, PMC_PROBE_SYSCALL },
		{ "exit_group", SYS_exit_group, PMC_PROBE_SYSCALL },
		{ "irq_work", 0, PMC_PROBE_VECTOR },
		{ "TIMER", 1, PMC_PROBE_SOFTIRQ },
		{ "*", 0, PMC_PROBE_WORK },
	};

	memcpy(arena->specs, specs, sizeof(specs));
	while (attachment.done < attachment.nr_probes)
		if (ioctl(device, PMC_IOCTL_ATTACH, &attachment))
			return false;
	return true;
}

static struct pmc_pass_request some_pass(bool with_probes)
{
	struct pmc_pass_request pass = make_pass(&arena->program);

	make_program(&arena->program);
	arena->program.prefetch_disable = below(4) ? 0 : 0xf;
	arena->program.offcore[1] = on_zen() || below(4) ? 0 : 0x10001;
	add_target(&pass);
	pass.max_regions = 1 + below(40);
	pass.max_tasks = 1 + below(40);
	pass.max_calls = 1 + below(8);
	if (!below(3)) {
		arena->later_turn = arena->program;
		arena->later_turn.counters[0].index = below(4);
		arena->later_turn.offcore[0] = on_zen() || below(2) ? 0 : 0x10002;
		if (on_zen() && below(2))
			arena->later_turn.counters[0].select |= PMC_SELECT_PAIRED;
		add_option(&pass, PMC_OPTION_TURNS, &(struct pmc_turns){ 2, 1 },
			   sizeof(struct pmc_turns));
	} else if (below(4)) {
		struct pmc_details details = { below(16), 1 + below(8), 1 + below(50) };

		add_option(&pass, PMC_OPTION_DETAILS, &details, sizeof(details));
	}
	if (below(4)) {
		struct pmc_parts_wanted parts = { 1 + below(PMC_BY_CGROUP), 1 + below(30) };

		add_option(&pass, PMC_OPTION_PARTS, &parts, sizeof(parts));
	}
	if (with_probes) {
		strcpy(arena->probes[0], functions[below(LENGTH(functions))]);
		strcpy(arena->probes[1], "__x64_sys_ioctl");
		pass.probes = ADDRESS(arena->probes);
		pass.nr_probes = 1 + below(2);
	}
	return pass;
}

static bool start_pass(bool with_probes)
{
	struct pmc_pass_request pass = some_pass(with_probes);

	return !ioctl(device, PMC_IOCTL_PASS, &pass);
}

static bool stop(void)
{
	__u64 id = status().live.id;

	return !ioctl(device, PMC_IOCTL_STOP, &id);
}

static void renew_handle(void)
{
	close(handle);
	handle = ioctl(device, PMC_IOCTL_HANDLE, 0);
}

/* Stops whatever session is live, and takes its place. */
static bool take_over(bool with_probes)
{
	unsigned char cpus = 1 + below(3);
	struct pmc_open open = {};

	if (!below(3))
		open = (struct pmc_open){ .cpus = ADDRESS(&cpus), .cpus_size = 1 };
	stop();
	if (ioctl(device, PMC_IOCTL_OPEN, &open))
		return false;
	if (below(4))
		ioctl(device, PMC_IOCTL_INVITE, &(struct pmc_invitation){ PMC_INVITE_ALL });
	renew_handle();
	return with_probes && below(2) ? attach() && start_pass(false) : start_pass(with_probes);
}

static bool session(const char *probes)
{
	return take_over(probes);
}

/* Also for the others' sake: while it lasts, their system calls and interrupts are regions. */
static bool attached_session(const char *unused)
{
	stop();
	if (ioctl(device, PMC_IOCTL_OPEN, &(struct pmc_open){}))
		return false;
	renew_handle();
	return attach() && start_pass(false) && start_pass(false);
}

static bool change_name(const char *unused)
{
	char name[] = { 'a' + below(26), 0 };

	return !prctl(PR_SET_NAME, name);
}

static bool change_cgroup(const char *unused)
{
	char path[64];

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroups[below(2)]);
	return write_file(path, "0");
}

static bool next_pass(const char *unused)
{
	return start_pass(false) || (take_over(false) && start_pass(false));
}

/* Those that end the shared session start another, or little else would succeed after them. */
static bool detach(const char *unused)
{
	struct pmc_note note = { status().live.id, ADDRESS(arena->note), sizeof(arena->note) };
	bool done =
		!ioctl(device, PMC_IOCTL_DETACH, &note) && !ioctl(device, PMC_IOCTL_NOTE, &note);

	take_over(false);
	return done;
}

static void reopen(void)
{
	close(device);
	device = open("/dev/pmcctl", O_RDWR);
}

static bool kill_owner(const char *unused)
{
	pid_t child = fork();
	bool done;

	if (!child) {
		reopen();
		take_over(below(2));
		for (;;)
			pause();
	}
	usleep(below(2000000));
	done = child > 0 && !kill(child, SIGKILL) && waitpid(child, NULL, 0) == child;
	take_over(false);
	return done;
}

static bool read_results(const char *reset)
{
	struct pmc_read read = make_read(some_session(), &arena->results);

	read.flags = reset ? PMC_READ_RESET : 0;
	if (!below(8)) {
		read.flags |= PMC_READ_UNITS | PMC_READ_DETAILS;
		arena->details.head = (struct pmc_sections){ sizeof(arena->details.bytes) };
		read.results = ADDRESS(&arena->details);
	}
	return !ioctl(device, PMC_IOCTL_READ, &read);
}

/* Damaged requests are nearly all refused early. These fail with the pass half made. */
static bool refused_pass(const char *unused)
{
	struct pmc_pass_request pass = some_pass(true);
	bool refused;

	if (below(2))
		arena->program.counters[0].index = 31;
	else
		strcpy(arena->probes[pass.nr_probes - 1], "no_such_function");
	refused = ioctl(device, PMC_IOCTL_PASS, &pass) && pass.failure.reason;
	read_results(NULL);
	next_pass(NULL);
	return refused;
}

static bool scenario(const char *text)
{
	return write_file("/proc/pmcctl_test", text);
}

static bool user_region(const char *unused)
{
	char name[] = { 'a' + below(26), 0 };
	struct pmc_call call = { .name = ADDRESS(name) };

	if (ioctl(handle, PMC_IOCTL_BEGIN, &call)) {
		renew_handle();
		return false;
	}
	if (!below(8))
		usleep(1);
	if (!below(8))
		((unsigned char *)&call)[below(sizeof(call))] ^= 1 << below(8);
	if (!below(8)) {
		struct pmc_call copy = call;

		ioctl(handle, PMC_IOCTL_END, &copy);
	}
	return !ioctl(handle, PMC_IOCTL_END, &call);
}

static DEFINE_PMC_REGION(library);

static void *call_library(void *unused)
{
	PMC_REGION_SCOPE(library);

	if (!below(8))
		scenario(below(2) ? "probed 1 1" : "migrate 1 10");
	return NULL;
}

static bool library_region(const char *in_thread)
{
	pthread_t thread;

	if (!in_thread)
		return !call_library(NULL);
	return !pthread_create(&thread, NULL, call_library, NULL) && !pthread_join(thread, NULL);
}

/* Small numbers get further than noise would. */
static void damage(unsigned char *area)
{
	struct pmc_thread_row *rows = (void *)area + PMC_THREAD_FIRST_ROW * PMC_THREAD_PAGE_SIZE;
	struct pmc_thread_page *page = (void *)area;
	struct pmc_store store;
	size_t size;

	for (size_t i = 0; i < 2 * PMC_THREAD_PAGE_SIZE / sizeof(int); i++)
		((int *)rows)[i] = below(8) ? below(3) : random();
	page->nr_rows = below(2) ? below(30) : random();
	size = pmc_store_lay_out(&store, &page->details,
				 area + PMC_THREAD_PAGES * PMC_THREAD_PAGE_SIZE);
	if (!page->details.flags)
		return;
	for (size_t i = 0; i < 2000; i++)
		((int *)store.bins)[below(size / sizeof(int))] = below(8) ? below(3) : random();
	for (size_t i = 1; page->details.flags & PMC_DETAIL_TREE && i <= store.path_mask; i++)
		store.path_keys[i] = (below(2) ? below(store.path_mask + 4) << 32 : 0) + below(5);
	store.ring->written = below(2) ? below(100) : random();
}

/* In a child, so that it ends in any state: with the area whole, moved, split, copied or gone. */
static bool misuse_area(const char *unused)
{
	long seed = random();
	unsigned char *area;
	size_t size;
	int result;

	if (fork())
		return wait(&result) > 0 && !result;
	srandom(seed);
	if (ioctl(handle, PMC_IOCTL_MAP, &area))
		_exit(1);
	size = (size_t)1 << ((struct pmc_thread_page *)area)->size_bits;
	damage(area);
	read_results(below(2) ? "reset" : NULL);
	if (!below(3))
		munmap(area + PMC_THREAD_PAGE_SIZE * below(3), PMC_THREAD_PAGE_SIZE);
	else if (!below(3))
		mremap(area, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
		       (void *)(2 * ARENA_ADDRESS));
	else if (!below(3) && !munmap(area, size))
		ioctl(handle, PMC_IOCTL_MAP, &area);
	if (!below(3) && fork())
		wait(NULL);
	if (!below(4))
		execl("/proc/self/exe", "stress", NULL);
	usleep(1);
	_exit(0);
}

static bool built_in_region(const char *unused)
{
	struct sysinfo memory;

	return !sysinfo(&memory);
}

static bool fork_storm(const char *unused)
{
	int children = 0;

	for (int i = 0; i < 8; i++) {
		if (!fork()) {
			if (!i)
				execl("/proc/self/exe", "stress", NULL);
			scenario("no-end 1 1");
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		children++;
	return children == 8;
}

static bool hotplug(const char *path)
{
	return write_file(path, "0") & write_file(path, "1");
}

static bool reload_driver(const char *name)
{
	return unload(name) & load(name, "busy=1");
}

/* A well-formed request with a few bytes changed gets much further than noise would. */
static bool random_ioctl(const char *unused)
{
	static const unsigned long commands[] = { PMC_IOCTL_READ,   PMC_IOCTL_OPEN,
						  PMC_IOCTL_STATUS, PMC_IOCTL_NOTE,
						  PMC_IOCTL_DETACH, PMC_IOCTL_PASS };
	unsigned long command = commands[below(LENGTH(commands) - !!below(100))];
	union {
		struct pmc_pass_request pass;
		struct pmc_read read;
		struct pmc_note note;
		unsigned char bytes[512];
	} request = { .bytes = {} };

	if (command == PMC_IOCTL_PASS) {
		request.pass = some_pass(!below(4));
		((unsigned char *)&arena->program)[below(80)] ^= 1 << below(8);
	} else if (command == PMC_IOCTL_READ) {
		request.read = make_read(some_session(), &arena->results);
	} else if (command == PMC_IOCTL_NOTE || command == PMC_IOCTL_DETACH) {
		request.note = (struct pmc_note){ some_session(), ADDRESS(arena->note), 256 };
	}
	for (long i = 1 + below(3); i; i--)
		request.bytes[below(_IOC_SIZE(command))] = random();
	return !ioctl(below(20) ? device : handle, command, &request);
}

/*
 * A session of this worker's own, if no other worker has one, with no pass: that is so short that
 * sessions are made and freed all the time while the others ask about them.
 */
static bool contest(const char *unused)
{
	struct pmc_note note = { 0, ADDRESS(arena->note), sizeof(arena->note) };
	struct pmc_open open = {};
	bool won = !ioctl(device, PMC_IOCTL_OPEN, &open);

	note.id = some_session();
	if (won && !below(3))
		ioctl(device, PMC_IOCTL_DETACH, &note);
	ioctl(device, PMC_IOCTL_NOTE, &note);
	read_results(NULL);
	if (!below(3))
		stop();
	reopen();
	return won;
}

/* The slow kinds are rare, so that many quick ones run while each is under way. */
static const struct kind {
	const char *name;
	int weight;
	bool (*run)(const char *argument);
	const char *argument;
} kinds[] = {
	[CONTEST] = { "contested session", 0, contest },
	{ "session", 2, session },
	{ "probe", 2, session, "with probes" },
	{ "attached probes", 3, attached_session },
	{ "pass", 2, next_pass },
	{ "refused pass", 1, refused_pass },
	{ "detach", 1, detach },
	{ "kill", 1, kill_owner },
	{ "read", 700, read_results },
	{ "reset", 200, read_results, "reset" },
	{ "region in a task", 500, scenario, "recursive 1 10" },
	{ "region in a softirq", 50, scenario, "softirq 1 10" },
	{ "region in a hardirq", 200, scenario, "interrupted 1 10" },
	{ "region in an NMI", 200, scenario, "nmi 1 10" },
	{ "region that sleeps", 50, scenario, "hold 1 1" },
	{ "region that migrates", 50, scenario, "migrate 1 10" },
	{ "region with no end", 10, scenario, "no-end 1 10" },
	{ "paths with no end", 10, scenario, "sometimes-lacks-end 1 1" },
	{ "older driver", 20, scenario, "old-levels 1 1" },
	{ "many regions", 50, scenario, "many 1 30" },
	{ "probed call", 50, scenario, "probed-hold 1 1" },
	{ "probed functions", 30, scenario, "tree 1 10" },
	{ "work item", 30, scenario, "work 1 10" },
	{ "rename", 100, change_name },
	{ "move to a cgroup", 10, change_cgroup },
	{ "user region", 900, user_region },
	{ "region with rdpmc", 500, library_region },
	{ "thread with rdpmc", 40, library_region, "in a thread" },
	{ "misused area", 40, misuse_area },
	{ "built-in region", 200, built_in_region },
	{ "fork storm", 3, fork_storm },
	{ "hotplug", 1, hotplug, "/sys/devices/system/cpu/cpu1/online" },
	{ "driver reload", 1, reload_driver, "pmcctl_test" },
	{ "random ioctl", 1000, random_ioctl },
};

static size_t pick_kind(void)
{
	size_t kind = 0;
	long total = 0;

	for (size_t i = 0; i < LENGTH(kinds); i++)
		total += kinds[i].weight;
	for (total = below(total); total >= kinds[kind].weight; kind++)
		total -= kinds[kind].weight;
	return kind;
}

static void run(size_t kind)
{
	bool succeeded = kinds[kind].run(kinds[kind].argument);

	__atomic_add_fetch(&tallies[kind].tried, 1, __ATOMIC_RELAXED);
	__atomic_add_fetch(&tallies[kind].succeeded, succeeded, __ATOMIC_RELAXED);
}

static void contend(int worker, long operations)
{
	reopen();
	while (operations-- > 0)
		run(CONTEST);
}

/* A short run may draw no rare kind, so afterwards one worker tries those that have not succeeded. */
static void mix(int worker, long operations)
{
	while (operations-- > 0)
		run(pick_kind());
	for (size_t kind = CONTEST + 1; !worker && kind < LENGTH(kinds); kind++) {
		if (!tallies[kind].succeeded)
			run(kind);
	}
}

static void run_workers(void (*work)(int worker, long operations), long operations)
{
	int result;

	for (int worker = 0; worker < WORKERS; worker++) {
		long seed = random();

		if (!fork()) {
			srandom(seed);
			work(worker, operations);
			_exit(0);
		}
	}
	while (wait(&result) > 0)
		if (result)
			errx(1, "a worker ended with status %#x", result);
}

static void run_round(long operations)
{
	if (!load("pmcctl", ""))
		err(1, "loading pmcctl");
	run_workers(contend, CONTESTS_PER_WORKER);
	if (!load("pmcctl_test", "busy=1"))
		err(1, "loading pmcctl_test");
	reopen();
	if (!take_over(true))
		err(1, "starting a session");
	run_workers(mix, (operations + WORKERS - 1) / WORKERS);
	stop();
	close(device);
	close(handle);
	device = -1;
	handle = -1;
	unload("pmcctl_test");
	if (!unload("pmcctl"))
		err(1, "unloading pmcctl");
}

static bool all_succeeded(void)
{
	for (size_t kind = 0; kind < LENGTH(kinds); kind++)
		if (!tallies[kind].succeeded)
			return false;
	return true;
}

int main(int argc, char **argv)
{
	unsigned long rounds = 0, total = 0;
	long left;

	if (argc != 3)
		return 2;
	srandom(strtol(argv[1], NULL, 0));
	tallies = mmap(NULL, LENGTH(kinds) * sizeof(*tallies), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	arena = mmap((void *)ARENA_ADDRESS, sizeof(*arena), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	if (tallies == MAP_FAILED || arena == MAP_FAILED)
		err(1, "mmap");

	for (left = strtol(argv[2], NULL, 0); left > 0; left -= OPERATIONS_PER_ROUND, rounds++)
		run_round(left < OPERATIONS_PER_ROUND ? left : OPERATIONS_PER_ROUND);
	for (int i = 0; i < EXTRA_ROUNDS && !all_succeeded(); i++, rounds++)
		run_round(0);

	for (size_t kind = 0; kind < LENGTH(kinds); kind++) {
		printf("%8lu of %8lu  %s\n", tallies[kind].succeeded, tallies[kind].tried,
		       kinds[kind].name);
		total += tallies[kind].tried;
	}
	printf("%8lu of %8lu  module reload\n%lu operations\n", rounds, rounds, total);
	return !all_succeeded();
}
