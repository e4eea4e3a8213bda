// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * How a program finds a session: through the handle that it inherits from the tool, or else through
 * the device, once its beacon says that a session wants it. With no session it holds nothing of the
 * module's.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/device/device.h"
#include "lib/device/handle.h"
#include "lib/region/region.h"

#define NO_HANDLE (-1)
/* In the beacon: a session that was there before us, whose id we do not know. */
#define SOME_SESSION 1
/* Threads beyond these use the handle. */
#define MOST_AREAS 8192
/*
 * Many kinds of file share the handle's inode, so it is also marked with the signal that it would
 * send for asynchronous I/O, of which it does none. Any unusual signal number would do.
 */
#define HANDLE_SIGNAL 59

#define LOAD(object) __atomic_load_n(&(object), __ATOMIC_RELAXED)
#define STORE(object, value) __atomic_store_n(&(object), value, __ATOMIC_RELAXED)
#define REPLACE(object, from, to)                                                    \
	__atomic_compare_exchange_n(&(object), &(typeof(object)){ from }, to, false, \
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED)

static struct pmc_beacon unseen_beacon, *beacon = &unseen_beacon;
/* Sessions, as the beacon names them. */
static uint64_t refused, measured;
static int handle = NO_HANDLE;
/* Of all threads, so that a forked child can let go of them. Each has its size_bits added. */
static void *areas[MOST_AREAS];
static pthread_key_t thread_key;
static bool has_thread_key, has_had_areas;

/* libc's ioctl() would write errno, and run more instructions between the two snapshots. */
static inline long request(int fd, unsigned long command, void *argument)
{
	long result;

#ifdef __x86_64__
	asm volatile("syscall"
		     : "=a"(result)
		     : "0"((long)SYS_ioctl), "D"(fd), "S"(command), "d"(argument)
		     : "rcx", "r11", "memory");
#else
	asm volatile("int $0x80"
		     : "=a"(result)
		     : "0"(SYS_ioctl), "b"(fd), "c"(command), "d"(argument)
		     : "memory");
#endif
	return result;
}

/* close() is a point where a thread can be cancelled, and a marker must not be one. */
static void close_quietly(long fd)
{
	int saved = errno;

	syscall(SYS_close, fd);
	errno = saved;
}

static long ask_device(unsigned long argument)
{
	int saved = errno;
	long device = syscall(SYS_openat, AT_FDCWD, PMC_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	long result = device < 0 ? -errno : request((int)device, PMC_IOCTL_JOIN, (void *)argument);

	if (device >= 0)
		close_quietly(device);
	errno = saved;
	return result;
}

uint64_t pmc_inviting_session(void)
{
	uint64_t session = LOAD(LOAD(beacon)->session);

	return session == LOAD(refused) ? 0 : session;
}

static bool is_marked(int fd)
{
	int saved = errno;
	bool marked = fcntl(fd, F_GETSIG) == HANDLE_SIGNAL;

	errno = saved;
	return marked;
}

/* The session is over, or the program has closed the handle, as a daemon does. */
static bool is_gone(int fd, long result)
{
	if (result != -ESHUTDOWN && result != -EBADF && result != -ENOTTY)
		return false;
	/* An older module's handle does not know MAP. */
	if (result == -ENOTTY && is_marked(fd))
		return false;
	/* Only that answer shows that the number is still ours. */
	if (REPLACE(handle, fd, NO_HANDLE) && result == -ESHUTDOWN)
		close_quietly(fd);
	return true;
}

static __attribute__((cold, noinline)) long request_anew(unsigned long command, void *argument)
{
	uint64_t session = pmc_inviting_session();
	long fd = session ? ask_device(0) : -ENOENT, result;

	if (fd < 0) {
		if (session && fd != -EAGAIN && fd != -EMFILE && fd != -ENFILE && fd != -ENOMEM)
			STORE(refused, session);
		return -EAGAIN;
	}
	result = request((int)fd, command, argument);
	/* A thread with an area needs no descriptor. */
	if (command == PMC_IOCTL_MAP || !REPLACE(handle, NO_HANDLE, (int)fd))
		close_quietly(fd);
	return result;
}

static inline long request_somehow(unsigned long command, void *argument)
{
	int fd = LOAD(handle);
	long result = fd < 0 ? -EBADF : request(fd, command, argument);

	return result && is_gone(fd, result) ? request_anew(command, argument) : result;
}

long pmc_handle_request(unsigned long command, struct pmc_call *call)
{
	return request_somehow(command, call);
}

bool pmc_ioctls_are_new(void)
{
	uint64_t session = pmc_inviting_session(), last = LOAD(measured);

	return session && session != last && REPLACE(measured, last, session);
}

static void **reserve_place(void)
{
	STORE(has_had_areas, true);
	for (void **place = areas; place < areas + MOST_AREAS; place++)
		if (!LOAD(*place) && REPLACE(*place, NULL, (void *)areas))
			return place;
	return NULL;
}

long pmc_area_map(void)
{
	uint64_t session = pmc_inviting_session(), address = 0;
	void **place = sizeof(void *) == sizeof(address) && has_thread_key ? reserve_place() : NULL;
	long result = -EOPNOTSUPP;

	/* First, so that a child that a signal handler forks knows the area for its own. */
	STORE(pmc_self.listed, place);
	if (place) {
		result = request_somehow(PMC_IOCTL_MAP, &address);
		STORE(pmc_self.listed, result ? NULL : place);
		pmc_self.page = result ? NULL : (struct pmc_thread_page *)(uintptr_t)address;
		STORE(*place,
		      pmc_self.page ? (char *)pmc_self.page + pmc_self.page->size_bits : NULL);
	}
	if (!result)
		pthread_setspecific(thread_key, place);
	else if (result != -EAGAIN && result != -ESHUTDOWN)
		pmc_self.refused_rdpmc = session;
	return result;
}

static void unmap(void **place)
{
	char *area = __atomic_exchange_n(place, NULL, __ATOMIC_RELAXED);
	size_t bits = (uintptr_t)area % PMC_THREAD_PAGE_SIZE;
	int saved = errno;

	if (area != (char *)areas)
		munmap(area - bits, (size_t)1 << bits);
	errno = saved;
}

void pmc_area_unmap(void)
{
	if (pmc_self.listed)
		unmap(pmc_self.listed);
	pmc_self.listed = NULL;
	pmc_self.page = NULL;
}

/* The state goes first, so that a signal handler's call does not use the area. */
static void drop_area(void *unused)
{
	STORE(pmc_self.state, PMC_STATE_BUSY);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	pmc_area_unmap();
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	STORE(pmc_self.state, 0);
}

/* The copies are dead, but would keep rdpmc and the module. Our own may be in use, under a signal. */
static void in_child(void)
{
	for (void **place = areas; has_had_areas && place < areas + MOST_AREAS; place++)
		if (*place && place != pmc_self.listed)
			unmap(place);
	if (!pmc_state_is_busy(pmc_self.state))
		drop_area(NULL);
}

static int inherited_handle(void)
{
	const char *text = secure_getenv(PMC_HANDLE_VARIABLE);
	unsigned long long fd, device, inode;
	struct stat file;
	char *end;

	if (!text)
		return NO_HANDLE;
	fd = strtoull(text, &end, 10);
	if (*end != ':' || fd > INT32_MAX)
		return NO_HANDLE;
	device = strtoull(end + 1, &end, 10);
	if (*end != ':')
		return NO_HANDLE;
	inode = strtoull(end + 1, &end, 10);
	if (*end || fstat((int)fd, &file) || file.st_dev != device || file.st_ino != inode ||
	    !is_marked((int)fd))
		return NO_HANDLE;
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

void pmc_handle_use(int fd)
{
	static struct pmc_region first = { .name = "", .flags = PMC_CALL_EMPTY };
	struct pmc_mark mark;

	if (fd >= 0)
		fcntl(fd, F_SETSIG, HANDLE_SIGNAL);
	drop_area(NULL);
	STORE(handle, fd);
	/* Each use is a session of its own, as far as the other threads can tell. */
	STORE(beacon->session, LOAD(beacon->session) + 1);
	STORE(refused, fd < 0 ? LOAD(beacon->session) : 0);
	/* Setting the thread up evicts lines, so it must not come between a warm-up and its call. */
	pmc_region_begin(&first, &mark);
	pmc_region_end(&first, &mark);
}

static void raise_beacon(void)
{
	int fd = memfd_create(PMC_BEACON_NAME, MFD_CLOEXEC);
	struct pmc_beacon *mapped = MAP_FAILED;

	if (fd < 0)
		return;
	if (!ftruncate(fd, sizeof(*mapped)))
		mapped = mmap(NULL, sizeof(*mapped), PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	close(fd);
	if (mapped == MAP_FAILED)
		return;
	mapped->began_under_seccomp = prctl(PR_GET_SECCOMP) > 0;
	STORE(beacon, mapped);
}

/*
 * Early, so that other constructors' regions count, and before the program can have shut itself
 * in. The beacon is up before we ask, so a session that starts meanwhile is not missed.
 */
static __attribute__((constructor(101))) void look_for_session(void)
{
	int saved = errno;

	if (getauxval(AT_SECURE))
		return;
	has_thread_key = !pthread_key_create(&thread_key, drop_area);
	pthread_atfork(NULL, NULL, in_child);
	raise_beacon();
	handle = inherited_handle();
	if (handle >= 0 || !ask_device(PMC_JOIN_ASK))
		REPLACE(beacon->session, 0, SOME_SESSION);
	errno = saved;
}

/* After dlclose() the key's destructor would be gone. */
static __attribute__((destructor(101))) void forget_threads(void)
{
	if (has_thread_key)
		pthread_key_delete(thread_key);
	has_thread_key = false;
}
