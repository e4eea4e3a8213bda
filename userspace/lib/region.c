// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions in user programs: one ioctl to begin a call, and one to end it. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <pmcctl/region.h>
#include <pmcctl/uapi.h>

#include "lib/device/handle.h"

#define INERT (-1)
#define NOT_LOOKED_FOR (-2)
/* The first call runs cold, and an interrupt may land in another; the typical one is used. */
#define EMPTY_CALLS 5
/*
 * Many kinds of file share the handle's inode, so it is also marked with the signal that it would
 * send for asynchronous I/O, of which it does none. Any unusual signal number would do.
 */
#define HANDLE_SIGNAL 59

struct __attribute__((may_alias)) open_call {
	struct pmc_call call;
	int fd; /* INERT unless the call began */
};

_Static_assert(sizeof(struct open_call) <= sizeof(struct pmc_mark),
	       "the public mark must have room");

static int handle = NOT_LOOKED_FOR;

/* libc's ioctl() would write errno, and run more instructions between the two snapshots. */
static inline long request(int fd, unsigned long command, struct pmc_call *call)
{
	long result;

#ifdef __x86_64__
	asm volatile("syscall"
		     : "=a"(result)
		     : "0"((long)SYS_ioctl), "D"(fd), "S"(command), "d"(call)
		     : "rcx", "r11", "memory");
#else
	asm volatile("int $0x80"
		     : "=a"(result)
		     : "0"(SYS_ioctl), "b"(fd), "c"(command), "d"(call)
		     : "memory");
#endif
	return result;
}

static int inherited_handle(void)
{
	const char *text = secure_getenv(PMC_HANDLE_VARIABLE);
	unsigned long long fd, device, inode;
	struct stat file;
	char *end;

	if (!text)
		return INERT;
	fd = strtoull(text, &end, 10);
	if (*end != ':' || fd > INT32_MAX)
		return INERT;
	device = strtoull(end + 1, &end, 10);
	if (*end != ':')
		return INERT;
	inode = strtoull(end + 1, &end, 10);
	if (*end || fstat((int)fd, &file) || file.st_dev != device || file.st_ino != inode ||
	    fcntl((int)fd, F_GETSIG) != HANDLE_SIGNAL)
		return INERT;
	return (int)fd;
}

int pmc_handle_publish(int fd, char text[PMC_HANDLE_TEXT_SIZE])
{
	struct stat file;

	if (fcntl(fd, F_SETSIG, HANDLE_SIGNAL) || fstat(fd, &file))
		return -errno;
	snprintf(text, PMC_HANDLE_TEXT_SIZE, "%d:%llu:%llu", fd, (unsigned long long)file.st_dev,
		 (unsigned long long)file.st_ino);
	return 0;
}

/* NOLINTBEGIN(misc-no-recursion): the handle is known before the first use calls back. */
void pmc_handle_use(int fd)
{
	struct pmc_region empty = { .name = "", .flags = PMC_CALL_EMPTY };
	struct pmc_region outer = { .name = "", .flags = PMC_CALL_EMPTY | PMC_CALL_OUTER };
	struct pmc_mark mark, outer_mark;

	__atomic_store_n(&handle, fd, __ATOMIC_RELAXED);
	for (int i = 0; fd >= 0 && i < EMPTY_CALLS; i++) {
		pmc_region_begin(&empty, &mark);
		pmc_region_end(&empty, &mark);
	}
	/* With its ticket and no flag, an inner call takes the very path of a program's own. */
	empty.flags = 0;
	for (int i = 0; fd >= 0 && i < EMPTY_CALLS; i++) {
		pmc_region_begin(&outer, &outer_mark);
		pmc_region_begin(&empty, &mark);
		pmc_region_end(&empty, &mark);
		pmc_region_end(&outer, &outer_mark);
	}
}

/* Threads that race to here find the same handle, and only measure the overhead twice. */
static __attribute__((cold, noinline)) void first_use(struct pmc_region *region,
						      struct pmc_mark *mark)
{
	int saved = errno;

	pmc_handle_use(inherited_handle());
	errno = saved;
	pmc_region_begin(region, mark);
}

static __attribute__((cold, noinline)) void failed(struct open_call *own, long err)
{
	int fd = own->fd;

	own->fd = INERT;
	/* The session is over, or the program has closed the handle. */
	if (err == -ESHUTDOWN || err == -EBADF || err == -ENOTTY)
		__atomic_compare_exchange_n(&handle, &fd, INERT, false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
}

/* Never inlined, so that the empty calls cost what a program's calls do. */
__attribute__((noinline)) void pmc_region_begin(struct pmc_region *region, struct pmc_mark *mark)
{
	int fd = __atomic_load_n(&handle, __ATOMIC_RELAXED);
	struct open_call *own = (struct open_call *)mark;
	long err;

	own->fd = fd;
	if (fd < 0) {
		if (fd == NOT_LOOKED_FOR)
			first_use(region, mark);
		return;
	}
	own->call.name = (uintptr_t)region->name;
	own->call.ticket = __atomic_load_n(&region->ticket, __ATOMIC_RELAXED);
	own->call.flags = region->flags;
	own->call.padding = 0;
	err = request(fd, PMC_IOCTL_BEGIN, &own->call);
	if (__builtin_expect(err < 0, 0))
		failed(own, err);
}

/* NOLINTEND(misc-no-recursion) */

__attribute__((noinline)) void pmc_region_end(struct pmc_region *region, struct pmc_mark *mark)
{
	struct open_call *own = (struct open_call *)mark;

	if (own->fd < 0)
		return;
	request(own->fd, PMC_IOCTL_END, &own->call);
	own->fd = INERT;
	/* Threads share the region, so its line is written only when there is news. */
	if (__atomic_load_n(&region->ticket, __ATOMIC_RELAXED) != own->call.ticket)
		__atomic_store_n(&region->ticket, own->call.ticket, __ATOMIC_RELAXED);
}
