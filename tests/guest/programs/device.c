// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Drives /dev/pmcctl without the library.
 *
 *	device refusals   sends malformed requests, and prints each that got the wrong answer
 *	device sections   does the same for lists of options and of results
 *	device unused-program   asks for an area under a program that no CPU runs
 *	device read N     reads the live session N times
 *	device memory     prints the bytes that the live session's pass has allocated
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "request.h"

#define BAD_ADDRESS 8
#define KERNEL_ADDRESS 0xffffffff81000000ULL

static int device, failures;
static struct results results;
static struct sections list;
static __u64 id;

static void expect(int file, unsigned long command, void *request, int expected, const char *what)
{
	int got = ioctl(file, command, request) < 0 ? errno : 0;

	if (got != expected) {
		printf("%s: got \"%s\", expected \"%s\"\n", what, strerror(got),
		       strerror(expected));
		failures++;
	}
}

static void require(int holds, const char *what)
{
	if (!holds) {
		printf("not so: %s\n", what);
		failures++;
	}
}

/* Sends the well-formed request @start, after @change has been made to it as r. */
#define TRY(file, command, start, expected, change)                        \
	do {                                                               \
		__auto_type r = start;                                     \
		change;                                                    \
		expect(file, command, &r, expected, #command " " #change); \
	} while (0)

static void refuse_opens(void)
{
	static unsigned char none[8], far[4096] = { [4095] = 0x80 };

#define OPEN(expected, change) TRY(device, PMC_IOCTL_OPEN, (struct pmc_open){}, expected, change)
	OPEN(EINVAL, r.flags = 2);
	OPEN(EINVAL, r.cpus = ADDRESS(none));
	OPEN(EINVAL, (r.cpus = ADDRESS(none), r.cpus_size = sizeof(none)));
	OPEN(EINVAL, (r.cpus = ADDRESS(none), r.cpus_size = ~0U));
	OPEN(ENXIO, (r.cpus = ADDRESS(far), r.cpus_size = sizeof(far)));
	OPEN(EFAULT, (r.cpus = BAD_ADDRESS, r.cpus_size = 1));
	OPEN(EFAULT, (r.cpus = KERNEL_ADDRESS, r.cpus_size = 1));
}

static void refuse_attachments(void)
{
	const struct pmc_probe_spec call = { "read", 0, PMC_PROBE_SYSCALL };
	struct pmc_probe_spec s[2];

#define ATTACH(expected, change)      \
	TRY(device, PMC_IOCTL_ATTACH, \
	    (s[0] = s[1] = call, (struct pmc_attachment){ ADDRESS(s), 1 }), expected, change)
	ATTACH(EINVAL, r.nr_probes = 0);
	ATTACH(EINVAL, r.nr_probes = 2);
	ATTACH(EINVAL, r.nr_probes = PMC_MAX_ATTACHED + 1);
	ATTACH(EINVAL, r.max_calls = ~0U);
	ATTACH(EFAULT, r.probes = KERNEL_ADDRESS);
	ATTACH(EINVAL, s->kind = PMC_PROBE_WORK + 1);
	ATTACH(EINVAL, s->flags = 2);
	ATTACH(EINVAL, s->key = 1ULL << 32);
	ATTACH(EINVAL, memset(s->name, 'a', PMC_NAME_SIZE));
	ATTACH(EINVAL, (s->kind = PMC_PROBE_FUNCTION, s->key = BAD_ADDRESS));
	ATTACH(EOPNOTSUPP, s->kind = PMC_PROBE_VECTOR);
}

#define PASS(expected, change) \
	TRY(device, PMC_IOCTL_PASS, (make_program(p), p[1] = p[0], make_pass(p)), expected, change)

static void refuse_as_haswell(void)
{
	struct pmc_program p[2];

	PASS(EINVAL, p->core_type = PMC_CORE_TYPE_ZEN);
	PASS(EINVAL, p->counters[0].index = 4);
	PASS(EINVAL, p->counters[1].index = 3);
	PASS(EINVAL, p->counters[1].select |= 1);
	/* Pin control, interrupt, AnyThread, enable, and all that a Haswell without TSX lacks. */
	for (int bit = 19; bit < 64; bit = bit == 22 ? 32 : bit + 1)
		PASS(EINVAL, p->counters[0].select |= 1ULL << bit);
}

static void refuse_as_zen(void)
{
	struct pmc_program p[2];

	PASS(EINVAL, p->core_type = 0);
	PASS(EINVAL, p->counters[0].index = 6);
	PASS(EINVAL, p->counters[1] = ((struct pmc_counter){ PMC_SELECT_USER, 0, 1 }));
	PASS(EINVAL, p->offcore[0] = 0x10001);
	PASS(EINVAL, p->frontend = 0x11);
	PASS(EINVAL, p->prefetch_disable = 0x10);
	/* Only the event's own bits are allowed above 31; not even guest-only and host-only. */
	for (int bit = 19; bit < 63; bit = bit == 22 ? 36 : bit + 1)
		PASS(EINVAL, p->counters[0].select |= 1ULL << bit);
	/* A pair starts on an even counter, and shares the next with nothing, in either order. */
	PASS(EINVAL, p->counters[1].select |= PMC_SELECT_PAIRED);
	PASS(EINVAL, p->counters[0].select |= PMC_SELECT_PAIRED);
	PASS(EINVAL, (p->counters[0].index = 1, p->counters[1].index = 0,
		      p->counters[1].select |= PMC_SELECT_PAIRED));
}

static void refuse_passes(void)
{
	char names[2][PMC_NAME_SIZE] = { "vfs_read", "vfs_read" }, endless[PMC_NAME_SIZE];
	struct pmc_program p[2];

	memset(endless, 'a', sizeof(endless));
	PASS(EINVAL, r.flags = 1);
	PASS(EINVAL, r.flags = 2);
	PASS(EINVAL, r.target = PMC_TARGET_CGROUP + 1);
	PASS(EINVAL, (r.target = PMC_TARGET_THREADS, r.pid = getpid()));
	PASS(EINVAL, r.pid = 1);
	PASS(EINVAL, r.target = PMC_TARGET_PROCESS);
	PASS(ESRCH, (r.target = PMC_TARGET_PROCESS, r.pid = 0x7fffffff));
	PASS(EINVAL, r.nr_programs = 0);
	PASS(EINVAL, r.nr_programs = 2);
	PASS(EINVAL, r.nr_programs = PMC_MAX_CORE_TYPES + 1);
	PASS(EINVAL, r.max_regions = ~0U);
	PASS(EINVAL, r.max_tasks = ~0U);
	PASS(EINVAL, r.max_calls = ~0U);
	PASS(EINVAL, r.nr_probes = PMC_MAX_PROBES + 1);
	PASS(EINVAL, (r.nr_probes = 2, r.probes = ADDRESS(names)));
	PASS(EINVAL, (r.nr_probes = 1, r.probes = ADDRESS(endless)));
	PASS(EFAULT, r.nr_probes = 1);
	PASS(EFAULT, r.programs = KERNEL_ADDRESS);
	PASS(EINVAL, p->core_type = 0x40000001);
	PASS(EINVAL, p->nr_counters = PMC_MAX_COUNTERS + 1);
	PASS(EINVAL, p->off_module = 1);
	PASS(EINVAL, p->frontend = 0x20);
	PASS(EINVAL, p->frontend = 1ULL << 23);
	PASS(EINVAL, p->prefetch_disable = 1ULL << 40);
	PASS(EINVAL, p->counters[2].select = 1);
	PASS(EINVAL, p->counters[0].index = 32);
	PASS(EINVAL, p->counters[1].fixed = 2);
	PASS(EINVAL, p->counters[1] = p->counters[0]);
	PASS(EINVAL, p->counters[0].select = ALL_LOADS);
	(on_zen() ? refuse_as_zen : refuse_as_haswell)();
	TRY(device, PMC_IOCTL_READ, make_read(id, &results), ENODATA, (void)r);
	PASS(0, (r.target = PMC_TARGET_PROCESS, r.pid = getpid()));
}

static void refuse_reads(void)
{
	struct pmc_read read = make_read(id, &results);

	make_loads(100000);
#define READ(expected, change) TRY(device, PMC_IOCTL_READ, read, expected, change)
	READ(ENOENT, r.id++);
	READ(EINVAL, r.flags = PMC_READ_DETAILS << 1);
	READ(EINVAL, r.padding = 1);
	READ(EFAULT, r.cpus.address = KERNEL_ADDRESS);
	read.flags = PMC_READ_RESET;
	READ(EFAULT, r.cpus.address = BAD_ADDRESS);
	READ(ENOSPC, r.cpus.capacity = 1);
	READ(0, r.flags = 0);
	read.cpus.length = sysconf(_SC_NPROCESSORS_ONLN);
	require(total_of(LOAD_COLUMN, &read, &results) >= 100000, "a refused reset loses nothing");
}

static void refuse_notes(void)
{
	struct pmc_note note = { .id = id };

	TRY(device, PMC_IOCTL_DETACH, note, EINVAL, r.padding = 1);
	TRY(device, PMC_IOCTL_DETACH, note, EINVAL, r.size = PMC_MAX_NOTE + 1);
	TRY(device, PMC_IOCTL_DETACH, note, EFAULT, r.size = 1);
	TRY(device, PMC_IOCTL_DETACH, note, ENOENT, r.id++);
	TRY(device, PMC_IOCTL_NOTE, note, ENOENT, (void)r);
	TRY(device, PMC_IOCTL_STOP, id, ENOENT, r++);
}

static void refuse_calls(int handle)
{
	struct pmc_call call = { .name = ADDRESS("call") };
	char endless[PMC_NAME_SIZE + 1] = "";

	memset(endless, 'a', PMC_NAME_SIZE);
	TRY(handle, PMC_IOCTL_BEGIN, call, EINVAL, r.flags = 2);
	TRY(handle, PMC_IOCTL_BEGIN, call, EINVAL, r.padding = 1);
	TRY(handle, PMC_IOCTL_BEGIN, call, EINVAL, r.name = ADDRESS(""));
	TRY(handle, PMC_IOCTL_BEGIN, call, EINVAL, r.name = ADDRESS(endless));
	TRY(handle, PMC_IOCTL_END, call, EFAULT, r.name = KERNEL_ADDRESS);
	TRY(handle, PMC_IOCTL_STOP, id, ENOTTY, (void)r);
	TRY(device, PMC_IOCTL_BEGIN, call, ENOTTY, (void)r);
	expect(handle, PMC_IOCTL_BEGIN, &call, 0, "begin");
	expect(handle, PMC_IOCTL_END, &call, 0, "end");
}

static int is_zero(const void *start, const void *end)
{
	for (const char *byte = start; byte < (const char *)end; byte++)
		if (*byte)
			return 0;
	return 1;
}

/* Every byte that is not a result must have been written, as zero. */
static void check_for_leaks(void)
{
	struct pmc_read read = make_read(id, &results);
	struct pmc_device_status status;

	memset(&results, 0xaa, sizeof(results));
	memset(&status, 0xaa, sizeof(status));
	expect(device, PMC_IOCTL_READ, &read, 0, "read");
	expect(device, PMC_IOCTL_STATUS, &status, 0, "status");
	require(read.regions.length && read.region_counts.length, "there are regions");
	require(is_zero(strchr(status.version, 0), &status.live), "version is padded");
	require(is_zero(strchr(status.live.comm, 0), &status.stopped), "comm is padded");
	require(is_zero(status.reserved, &status + 1), "reserved is zero");
	for (struct pmc_cpu_counts *c = results.cpus; c < results.cpus + read.cpus.length; c++)
		require(is_zero(c->counts + 2, c + 1), "unused counts are zero");
	for (__u32 i = 0; i < read.regions.length; i++) {
		struct pmc_region_info *r = &results.regions[i];

		require(is_zero(strchr(r->name, 0), r->source) && !r->flags &&
				is_zero(strchr(r->source, 0), &r->kind),
			"names are padded");
	}
	for (__u32 i = 0; i < read.region_counts.length; i++) {
		struct pmc_region_counts *r = &results.region_counts[i];

		require(is_zero(r->counts + 2, r + 1) && !r->padding, "unused statistics are zero");
	}
}

static void refuse_any_request(void)
{
	static const unsigned long commands[] = { PMC_IOCTL_STATUS, PMC_IOCTL_OPEN, PMC_IOCTL_PASS,
						  PMC_IOCTL_READ,   PMC_IOCTL_STOP, PMC_IOCTL_NOTE,
						  PMC_IOCTL_DETACH };
	void *read_only = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int reader = open("/dev/pmcctl", O_RDONLY);

	for (size_t i = 0; i < LENGTH(commands); i++) {
		expect(device, commands[i], NULL, EFAULT, "a null request");
		expect(device, commands[i] + (8 << _IOC_SIZESHIFT), &results, ENOTTY,
		       "a longer one");
	}
	expect(device, PMC_IOCTL_OPEN, read_only, EFAULT, "a read-only request");
	expect(device, PMC_IOCTL_HANDLE, &results, EINVAL, "a handle with an argument");
	expect(device, PMC_IOCTL_HANDLE, NULL, ENOENT, "a handle with no session");
	TRY(reader, PMC_IOCTL_OPEN, (struct pmc_open){}, EBADF, (void)r);
}

static int try_refusals(void)
{
	struct pmc_call call = { .name = ADDRESS("late") };
	struct pmc_open session = {};
	int handle;

	refuse_any_request();
	refuse_opens();
	expect(device, PMC_IOCTL_OPEN, &session, 0, "open");
	id = session.session.id;
	OPEN(EBUSY, (void)r);
	refuse_attachments();
	refuse_passes();
	refuse_reads();
	refuse_notes();
	handle = ioctl(device, PMC_IOCTL_HANDLE, 0);
	refuse_calls(handle);
	check_for_leaks();
	close(device);
	expect(handle, PMC_IOCTL_BEGIN, &call, ESHUTDOWN, "a call after the session");
	return failures > 0;
}

#define UNKNOWN_TYPE 0x7654
#define RATE SECTION(PMC_OPTION_RATE, 8)

/* The address of a list of these words. */
#define LIST(...) list_of((__u64[]){ __VA_ARGS__ }, sizeof((__u64[]){ __VA_ARGS__ }))

static __u64 list_of(const __u64 *words, __u32 size)
{
	list.head = (struct pmc_sections){ size, size };
	memcpy(list.words, words, size);
	return ADDRESS(&list);
}

/* A list with room for @capacity bytes, of which only the first @mapped can be reached. */
static __u64 cut_list(__u32 capacity, size_t mapped)
{
	char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct pmc_sections *head = (struct pmc_sections *)(pages + 4096 - mapped) - 1;

	if (mprotect(pages + 4096, 4096, PROT_NONE))
		err(1, "mprotect");
	*head = (struct pmc_sections){ capacity, capacity };
	return ADDRESS(head);
}

static void open_with_sections(void)
{
	struct pmc_open session = { .options = LIST(RATE, 512) };

	expect(device, PMC_IOCTL_OPEN, &session, EOPNOTSUPP, "another request's option");
	require(session.failure.reason == PMC_REASON_OPTION_UNKNOWN &&
			session.failure.value == PMC_OPTION_RATE,
		"open names the unknown option");
	OPEN(EFAULT, r.options = BAD_ADDRESS);
	OPEN(EFAULT, r.results = BAD_ADDRESS);
	OPEN(EFAULT, r.results = cut_list(16, 8));
	OPEN(ENOSPC, r.results = LIST(0));
	require(list.head.capacity == 8 && list.head.length == 16, "open says what room it needs");

	/* It would be busy if one of those had opened a session. */
	session = (struct pmc_open){ .results = LIST(~0ULL, ~0ULL) };
	expect(device, PMC_IOCTL_OPEN, &session, 0, "open with just enough room");
	require(list.head.length == 16 && list.words[0] == SECTION(PMC_RESULT_CROWDED, 8) &&
			!list.words[1],
		"no counter is crowded");
	id = session.session.id;
	OPEN(EBUSY, r.results = ADDRESS(&list));
	require(!list.head.length, "a refused open has no results");
}

static void refuse_option(__u64 options, int expected, __u32 index, __u32 type, const char *what)
{
	__u32 reason = expected == EINVAL ? PMC_REASON_OPTION_MALFORMED : PMC_REASON_OPTION_UNKNOWN;
	struct pmc_program program;
	struct pmc_pass_request pass = make_pass(&program);

	make_program(&program);
	pass.options = options;
	expect(device, PMC_IOCTL_PASS, &pass, expected, what);
	require(pass.failure.reason == reason && pass.failure.index == index &&
			pass.failure.value == type,
		what);
}

static void pass_with_sections(void)
{
	struct pmc_program p[2];

#define UNKNOWN(index, type, ...) \
	refuse_option(LIST(__VA_ARGS__), EOPNOTSUPP, index, type, "unknown: " #__VA_ARGS__)
#define MALFORMED(index, ...) \
	refuse_option(LIST(__VA_ARGS__), EINVAL, index, PMC_OPTION_RATE, "malformed: " #__VA_ARGS__)
	UNKNOWN(0, 0, 0);
	UNKNOWN(0, UNKNOWN_TYPE, SECTION(UNKNOWN_TYPE, 8), 0);
	UNKNOWN(1, UNKNOWN_TYPE, RATE, 64, SECTION(UNKNOWN_TYPE, 0));
	UNKNOWN(0, PMC_RESULT_CROWDED, SECTION(PMC_RESULT_CROWDED, 8), 0);
	MALFORMED(1, RATE, 64, RATE, 64);
	MALFORMED(0, RATE);
	MALFORMED(0, SECTION(PMC_OPTION_RATE, 0));
	MALFORMED(0, SECTION(PMC_OPTION_RATE, 4), 64);
	MALFORMED(0, SECTION(PMC_OPTION_RATE, 16), 64, 0);
	MALFORMED(0, SECTION(PMC_OPTION_RATE, -8U), 64);
	MALFORMED(0, RATE, 0);
	MALFORMED(0, RATE, 32);
	MALFORMED(0, RATE, 96);
	MALFORMED(0, RATE, 1024);
	MALFORMED(0, RATE, 1ULL << 32 | 64);
#define BAD_DETAILS(flags, paths, rows_and_padding)                                         \
	refuse_option(LIST(SECTION(PMC_OPTION_DETAILS, 16), (__u64)(paths) << 32 | (flags), \
			   rows_and_padding),                                               \
		      EINVAL, 0, PMC_OPTION_DETAILS,                                        \
		      "details: " #flags " " #paths " " #rows_and_padding)
	BAD_DETAILS(16, 0, 0);
	BAD_DETAILS(PMC_DETAIL_TREE, 65537, 0);
	BAD_DETAILS(PMC_DETAIL_CALLS, 0, (1 << 24) + 1);
	BAD_DETAILS(PMC_DETAIL_CALLS, 0, 1ULL << 32);
	PASS(EINVAL, (r.options = LIST(RATE, 64), list.head.length = 12));
	PASS(EINVAL, (r.options = LIST(RATE, 64), list.head.capacity = 8));
	PASS(EINVAL, r.options = cut_list(PMC_MAX_OPTIONS + 8, 8));
	PASS(EFAULT, r.options = cut_list(16, 8));
	PASS(EFAULT, r.options = BAD_ADDRESS);
	PASS(EFAULT, r.results = BAD_ADDRESS);
#define TURNS(expected, change) \
	PASS(expected, (r.options = LIST(SECTION(PMC_OPTION_TURNS, 8), 1ULL << 32 | 2), change))
	for (struct pmc_program *turn = p; turn < p + 2; turn++) {
		TURNS(EINVAL, turn->counters[1] = turn->counters[0]);
		TURNS(EINVAL, turn->counters[0].select |= PMC_SELECT_PAIRED);
		TURNS(EINVAL, turn->counters[1].select |= PMC_SELECT_PAIRED);
	}
	TRY(device, PMC_IOCTL_READ, make_read(id, &results), ENODATA, (void)r);

	TURNS(0, (void)r);
	PASS(0, r.options = empty_list(&list));
	PASS(0, r.results = LIST(0));
	require(!list.head.length, "a pass has no results");
	PASS(0, r.options = rate_option(&list, 64));
	PASS(0, r.options = rate_option(&list, 512));
}

/* One call of "outer", with three of "inner" inside. */
static void make_nested_calls(void)
{
	struct pmc_call outer = { .name = ADDRESS("outer") }, inner = { .name = ADDRESS("inner") };
	int handle = ioctl(device, PMC_IOCTL_HANDLE, 0);

	expect(handle, PMC_IOCTL_BEGIN, &outer, 0, "begin");
	for (int i = 0; i < 3; i++) {
		expect(handle, PMC_IOCTL_BEGIN, &inner, 0, "begin");
		expect(handle, PMC_IOCTL_END, &inner, 0, "end");
	}
	expect(handle, PMC_IOCTL_END, &outer, 0, "end");
}

static __u64 user_calls_inside(const char *name, const struct pmc_read *read)
{
	__u64 calls = 0;

	for (__u32 i = 0; i < read->region_counts.length; i++)
		if (!strcmp(results.regions[results.region_counts[i].region].name, name))
			calls += list.words[1 + PMC_CALL_KINDS * i + PMC_REGION_USER];
	return calls;
}

static void read_with_sections(void)
{
	struct pmc_read read = make_read(id, &results);
	__u32 size;

	make_nested_calls();
	read.flags = PMC_READ_RESET;
	READ(EOPNOTSUPP, r.options = LIST(RATE, 64));
	READ(EFAULT, r.options = BAD_ADDRESS);
	READ(EFAULT, r.results = BAD_ADDRESS);
	READ(EFAULT, r.results = cut_list(4096, 8));
	READ(EFAULT, (r.results = cut_list(4096, 8), r.flags = 0));
	READ(ENOSPC, r.results = LIST(0));
	list.head.capacity = list.head.length - 1;
	READ(ENOSPC, r.results = ADDRESS(&list));

	list.head.capacity = list.head.length;
	memset(list.words, 0xaa, sizeof(list.words));
	read.flags = 0;
	read.results = ADDRESS(&list);
	expect(device, PMC_IOCTL_READ, &read, 0, "read with the room that it asked for");
	size = read.region_counts.length * sizeof(struct pmc_inner_calls);
	require(list.head.length == 8 + size &&
			list.words[0] == SECTION(PMC_RESULT_INNER_CALLS, size),
		"each row has its inner calls");
	require(list.words[list.head.length / 8] == 0xaaaaaaaaaaaaaaaa, "nothing follows the list");
	require(user_calls_inside("outer", &read) == 3 && !user_calls_inside("inner", &read),
		"inner calls are counted, and no refused read has reset them");
}

static int try_sections(void)
{
	open_with_sections();
	pass_with_sections();
	read_with_sections();
	return failures > 0;
}

static __u64 read_live(void)
{
	struct pmc_device_status status;
	struct pmc_read read = {};

	if (ioctl(device, PMC_IOCTL_STATUS, &status))
		err(1, "status");
	read.id = status.live.id;
	while (ioctl(device, PMC_IOCTL_READ, &read)) {
		struct pmc_array *arrays[] = { &read.cpus, &read.regions, &read.region_counts };

		if (errno != ENOSPC)
			err(1, "read");
		for (size_t i = 0; i < LENGTH(arrays); i++) {
			arrays[i]->capacity = arrays[i]->length;
			arrays[i]->address = ADDRESS(
				calloc(arrays[i]->length, sizeof(struct pmc_region_counts)));
		}
	}
	return read.memory_bytes;
}

/* No CPU checks a program for a core type that the machine lacks, so it can repeat a counter. */
static int try_unused_program(void)
{
	struct pmc_program programs[2] = {};
	struct pmc_pass_request pass = make_pass(programs);
	struct pmc_open session = {};
	__u64 address;
	int handle;

	make_program(&programs[0]);
	programs[1].core_type = 0x20000001;
	pass.nr_programs = 2;
	expect(device, PMC_IOCTL_OPEN, &session, 0, "open");
	expect(device, PMC_IOCTL_INVITE, &(struct pmc_invitation){}, 0, "invite");
	handle = ioctl(device, PMC_IOCTL_HANDLE, 0);
	programs[1].nr_counters = PMC_MAX_COUNTERS;
	expect(device, PMC_IOCTL_PASS, &pass, 0, "a pass with 16 such counters");
	expect(handle, PMC_IOCTL_MAP, &address, EOPNOTSUPP, "more counters than a row holds");
	programs[1].nr_counters = 2;
	expect(device, PMC_IOCTL_PASS, &pass, 0, "a pass with two");
	expect(handle, PMC_IOCTL_MAP, &address, 0, "as many as a row holds");
	return failures > 0;
}

int main(int argc, char **argv)
{
	device = open("/dev/pmcctl", O_RDWR);
	if (device < 0)
		err(1, "/dev/pmcctl");
	if (argc == 2 && !strcmp(argv[1], "refusals"))
		return try_refusals();
	if (argc == 2 && !strcmp(argv[1], "sections"))
		return try_sections();
	if (argc == 2 && !strcmp(argv[1], "unused-program"))
		return try_unused_program();
	if (argc == 2 && !strcmp(argv[1], "memory"))
		return printf("%llu\n", read_live()) < 0;
	if (argc != 3 || strcmp(argv[1], "read"))
		errx(2, "unknown mode");
	for (long count = strtol(argv[2], NULL, 10); count > 0; count--)
		read_live();
	return 0;
}
