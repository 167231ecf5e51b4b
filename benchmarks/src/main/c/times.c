/* The clock, and percentiles of what it measured. */
#include "worker.h"

#include <stdlib.h>
#include <time.h>

double now_nanos(void) {
    static time_t first_second; /* Counting from here keeps a double exact to the nanosecond. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (first_second == 0) {
        first_second = now.tv_sec;
    }
    return (now.tv_sec - first_second) * 1e9 + now.tv_nsec;
}

void add_time(Times *times, double nanos) {
    if (times->count == times->capacity) {
        times->capacity = 2 * times->capacity + 1024;
        times->nanos = realloc(times->nanos, times->capacity * sizeof(double));
        check(times->nanos != NULL, "out of memory");
    }
    times->nanos[times->count++] = nanos;
}

static int compare_times(const void *left, const void *right) {
    double difference = *(const double *) left - *(const double *) right;
    return (difference > 0) - (difference < 0);
}

double percentile(Times *times, double share) {
    qsort(times->nanos, times->count, sizeof(double), compare_times);
    return times->nanos[(size_t) (share * (times->count - 1) + 0.5)];
}
