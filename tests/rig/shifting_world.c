// Preloaded into the miner. The file $WORLD holds "SECONDS ADDRESS": how far the wall clock is off,
// and the address that every name has. No name reaches a real resolver.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long read_world(char address[16]) {
    long seconds;
    FILE *file = fopen(getenv("WORLD"), "r");
    if (!file || fscanf(file, "%ld %15s", &seconds, address) != 2) abort();
    fclose(file);
    return seconds;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    char address[16];
    const int status = ((typeof(&clock_gettime))dlsym(RTLD_NEXT, "clock_gettime"))(clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += read_world(address);
    return status;
}

int getaddrinfo(const char *name, const char *port, const struct addrinfo *hints,
                struct addrinfo **found) {
    char address[16];
    read_world(address);
    return ((typeof(&getaddrinfo))dlsym(RTLD_NEXT, "getaddrinfo"))(address, port, hints, found);
}
