/*
 * With no argument, plays a round for each line "WORK:WINDOW MILLISECONDS" or "WORK:collective MILLISECONDS" of its
 * input, and answers as the Java workers do. With "list" it builds one list, and with "meet" it only waits for
 * all ranks.
 */
#include "worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMMAND_BYTES = 128, NAP_MICROSECONDS = 20000 };

int own_rank(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int rank_count(void) {
    int count;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

void fail(const char *mistake) {
    fprintf(stderr, "wrong result: %s\n", mistake);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

void nap_until(MPI_Request *request) {
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        usleep(NAP_MICROSECONDS);
    }
}

/* Gives every rank the next line, or an empty one at the end. The others nap meanwhile, through the rivals' turns. */
static void share_command(char command[COMMAND_BYTES]) {
    if (own_rank() == 0) {
        if (fgets(command, COMMAND_BYTES, stdin) == NULL) {
            command[0] = '\0';
        }
        for (int rank = 1; rank < rank_count(); rank++) {
            MPI_Send(command, COMMAND_BYTES, MPI_CHAR, rank, 0, MPI_COMM_WORLD);
        }
        return;
    }
    MPI_Request request;
    MPI_Irecv(command, COMMAND_BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    nap_until(&request);
}

static void take_commands(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (own_rank() == 0) {
        puts("worker ready");
        fflush(stdout);
    }
    char command[COMMAND_BYTES] = "";
    for (share_command(command); command[0] != '\0'; share_command(command)) {
        char work[32];
        char kind[32];
        double millis;
        check(sscanf(command, "%31[^:]:%31s %lf", work, kind, &millis) == 3, "a malformed command");
        Figures figures = strcmp(kind, "collective") == 0 ? play_collective(work, millis * 1e6)
                          : strcmp(work, "list") == 0     ? play_list(kind, millis * 1e6)
                                                          : play_pairwise(work, kind, millis * 1e6);
        if (own_rank() == 0) {
            printf("round took %f %f NaN\n", figures.typical, figures.p99);
            fflush(stdout);
        }
    }
}

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    if (count < 2) {
        take_commands();
    } else if (strcmp(arguments[1], "list") == 0) {
        Figures figures = play_list("dynamic", 0);
        if (own_rank() == 0) {
            printf("appended %d nodes in %.3f ms\n", NODES_PER_RANK * rank_count(), figures.typical / 1e6);
        }
    } else if (count == 4 && strcmp(arguments[1], "jacobi") == 0) {
        double nanos = play_jacobi(atoi(arguments[2]), atoi(arguments[3]));
        if (own_rank() == 0) {
            printf("the last steps of %s x %s in %.1f ms\n", arguments[2], arguments[2], nanos / 1e6);
        }
    } else {
        check(strcmp(arguments[1], "meet") == 0, "an unknown argument");
        MPI_Barrier(MPI_COMM_WORLD);
        if (own_rank() == 0) {
            puts("all ranks met");
        }
    }
    MPI_Finalize();
    return 0;
}
