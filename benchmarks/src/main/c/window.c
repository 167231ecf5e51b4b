/* The four kinds of window, each with every hint that can make it faster. */
#include "worker.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

static MPI_Info hints(void) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "same_size", "true");
    MPI_Info_set(info, "same_disp_unit", "true");
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    MPI_Info_set(info, "accumulate_ops", "same_op_no_op");
    MPI_Info_set(info, "acc_single_intrinsic", "true");           /* Open MPI: hardware atomics, and no lock */
    MPI_Info_set(info, "which_accumulate_ops", "sum,cswap,no_op"); /* MPICH: the same */
    MPI_Info_set(info, "accumulate_noncontig_dtype", "false");
    MPI_Info_set(info, "accumulate_max_bytes", "8");
    return info;
}

static void *allocate_pages(MPI_Aint bytes) {
    void *memory = aligned_alloc(PAGE, (bytes / PAGE + 1) * PAGE);
    check(memory != NULL, "out of memory");
    return memory;
}

Window open_window(const char *kind, MPI_Aint bytes) {
    Window window = {.is_dynamic = strcmp(kind, "dynamic") == 0};
    MPI_Info info = hints();
    if (strcmp(kind, "shared") == 0) {
        MPI_Win_allocate_shared(bytes, 1, info, MPI_COMM_WORLD, &window.own, &window.handle);
    } else if (strcmp(kind, "allocated") == 0) {
        MPI_Win_allocate(bytes, 1, info, MPI_COMM_WORLD, &window.own, &window.handle);
    } else if (strcmp(kind, "created") == 0) {
        window.own = window.allocation = allocate_pages(bytes);
        MPI_Win_create(window.own, bytes, 1, info, MPI_COMM_WORLD, &window.handle);
    } else {
        check(window.is_dynamic, "an unknown kind of window");
        MPI_Win_create_dynamic(info, MPI_COMM_WORLD, &window.handle);
        if (bytes > 0) {
            window.own = window.allocation = allocate_pages(bytes);
            MPI_Win_attach(window.handle, window.own, bytes);
            MPI_Get_address(window.own, &window.second);
            MPI_Bcast(&window.second, 1, MPI_AINT, 1, MPI_COMM_WORLD);
        }
    }
    MPI_Info_free(&info);
    if (bytes > 0) {
        memset(window.own, 0, bytes);
    }
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window.handle);
    MPI_Barrier(MPI_COMM_WORLD);
    return window;
}

void close_window(Window *window) {
    MPI_Win_unlock_all(window->handle);
    MPI_Barrier(MPI_COMM_WORLD);
    if (window->is_dynamic && window->own != NULL) {
        MPI_Win_detach(window->handle, window->own);
    }
    MPI_Win_free(&window->handle);
    free(window->allocation);
}
