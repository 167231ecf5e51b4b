package io.pgas.internal.runtime;

import io.pgas.PgasMetrics;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.protocol.Endpoint;
import java.util.function.ToLongFunction;

/** Reads each counter where it is kept, when it is asked for, so that keeping it costs the counted path an increment at most. */
public final class LiveMetrics implements PgasMetrics {
    private final Member member;

    LiveMetrics(Member member) {
        this.member = member;
    }

    @Override
    public long getRequestsSent() {
        member.routes.checkOpen();
        return member.routes.requestsSent();
    }

    @Override
    public long getRequestsServed() {
        return ofNetwork(Endpoint::requestsServed);
    }

    @Override
    public long getRequestsFailed() {
        return ofNetwork(Endpoint::failedCalls) + member.routes.failedContacts();
    }

    @Override
    public long getRetries() {
        return ofNetwork(Endpoint::retries);
    }

    @Override
    public long getConnectionsOpened() {
        return ofNetwork(Endpoint::connectionsEstablished);
    }

    @Override
    public long getFramesRefused() {
        return ofNetwork(endpoint -> endpoint.malformedFrames() + endpoint.refusedFrames());
    }

    @Override
    public long getCallers() {
        return ofNetwork(Endpoint::callers);
    }

    @Override
    public long getRanksUp() {
        return countRanks(true);
    }

    @Override
    public long getRanksDown() {
        return countRanks(false);
    }

    @Override
    public long getHeapReservedBytes() {
        return ofHeap(FormattedHeap::reservedBytes)
                + (member.shards() instanceof Replication copies ? ofNetwork(_ -> copies.reservedBytes()) : 0);
    }

    @Override
    public long getHeapLimitBytes() {
        return ofHeap(FormattedHeap::limit);
    }

    private long countRanks(boolean up) {
        member.routes.checkOpen();
        return member.view.states().stream().filter(event -> event.isUp() == up).count();
    }

    private long ofNetwork(ToLongFunction<Endpoint> counter) {
        member.routes.checkOpen();
        return member.progress == null ? 0 : member.progress.ask(counter::applyAsLong);
    }

    private long ofHeap(ToLongFunction<FormattedHeap> counter) {
        member.routes.checkOpen();
        return member.own == null ? 0 : counter.applyAsLong(member.own.heap());
    }
}
