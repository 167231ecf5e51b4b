package io.pgas.collections.sim;

import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** A client that has every heap mapped, and so sees the truth. It acts only before and after a run. */
final class Observer implements Cluster, AutoCloseable {
    private final List<HeapFile> files = new ArrayList<>();
    private final List<Route> routes = new ArrayList<>();

    void add(HeapFile file) {
        files.add(file);
        routes.add(new DirectRoute(file.heap()));
    }

    @Override
    public int rank() {
        return -1;
    }

    @Override
    public int size() {
        return routes.size();
    }

    @Override
    public Route route(int rank) {
        return routes.get(rank);
    }

    @Override
    public Executor callbacks() {
        return Runnable::run;
    }

    @Override
    public void close() {
        files.forEach(HeapFile::close);
    }
}
