// Gives the program a virtual clock. Simulating a launch takes thousands of times as long as
// running it, so that time is subtracted from the program's clocks. The worker's estimate is added
// instead, wherever the host would wait. This file's clock functions replace libc's, also for
// std::chrono.
#include "grader/runtime/standin/standin.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_S = 1000000000 };

static _Atomic int64_t asked_ns;               // real time spent waiting for the worker
static _Atomic int64_t waited_ns;              // virtual time spent waiting for the device
static _Atomic uint64_t readings;              // of any clock, since the last call
static uint64_t call_real_ns, call_virtual_ns; // when the current call began
static pid_t own_pid;

static int64_t to_ns(struct timespec time) {
    return (int64_t)time.tv_sec * NS_PER_S + time.tv_nsec;
}

static struct timespec from_ns(int64_t time_ns) {
    return (struct timespec){time_ns / NS_PER_S, time_ns % NS_PER_S};
}

static uint64_t real_now_ns(void) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return to_ns(now);
}

void standin_stamp(struct wire_message *call) {
    if (!own_pid)
        own_pid = getpid();
    call_real_ns = real_now_ns();
    call->time_ns = call_virtual_ns = call_real_ns - asked_ns + waited_ns;
    call->clock_readings = atomic_exchange(&readings, 0);
}

void standin_account(const struct wire_message *reply) {
    asked_ns += (int64_t)(real_now_ns() - call_real_ns);
    if (reply->time_ns > call_virtual_ns)
        waited_ns += (int64_t)(reply->time_ns - call_virtual_ns);
}

// Tells the worker of the readings that no call has followed. A forked child does not.
__attribute__((destructor)) static void report_last_readings(void) {
    if (readings > 0 && getpid() == own_pid)
        standin_ask(&(struct wire_message){.code = WIRE_CLOCK_READ});
}

// Reads a clock in virtual time. A host that waits for a GPU spins, so waits count as CPU time too.
static int read_clock(struct timespec *time, clockid_t id) {
    struct wire_message message = {.code = WIRE_CLOCK_READ};
    if (standin_worker_keeps_time() && standin_ask(&message) == cudaSuccess) {
        *time = from_ns((int64_t)message.value[0]);
        return 0;
    }
    if (syscall(SYS_clock_gettime, id, time) != 0)
        return -1;
    const bool is_wall = id != CLOCK_PROCESS_CPUTIME_ID && id != CLOCK_THREAD_CPUTIME_ID;
    *time = from_ns(to_ns(*time) + waited_ns - (is_wall ? asked_ns : 0));
    readings++;
    return 0;
}

int clock_gettime(clockid_t id, struct timespec *time) {
    return read_clock(time, id);
}

int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && read_clock(time, CLOCK_REALTIME) == 0 ? base : 0;
}

int gettimeofday(struct timeval *restrict time, UNUSED void *restrict zone) {
    struct timespec now = {0};
    const int status = read_clock(&now, CLOCK_REALTIME);
    *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return status;
}

clock_t clock(void) {
    struct timespec now = {0};
    read_clock(&now, CLOCK_PROCESS_CPUTIME_ID);
    return to_ns(now) / (NS_PER_S / CLOCKS_PER_SEC);
}
