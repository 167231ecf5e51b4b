package io.pgas.benchmarks.workers;

import java.io.IOException;

/** What a deployment's JVMs set up before their first round. pgas takes its own settings from the environment. */
public enum Role {
    /** A word and a block on each rank of a job. */
    PGAS_MEMORY,
    /** The same without the product: a mapped file. */
    RAW_MEMORY,
    /** Views of a peer's word and of an array's local part. */
    PGAS_VIEWS,
    /** A table that is spread over the ranks of a job. */
    PGAS_TABLE,
    /** A remote function on each rank of a job. */
    PGAS_FUNCTIONS,
    /** A rank with live segments. Setting: how many. */
    PGAS_SEGMENTS,
    /** The ranks that build a linked list. */
    PGAS_LIST,
    /** The ranks that make collectives. */
    PGAS_COLLECTIVES,
    /** A map on the ranks of a job, or on a service and its client. Setting: the keys. */
    PGAS_MAP,
    /** A map on three holders, and their client. Setting: the keys. */
    PGAS_REPLICATED_MAP,
    /** A map in a file that all workers open. Setting: the keys. */
    CHRONICLE_MAP,
    /** A client and the members. Settings: the keys, each member's port. */
    HAZELCAST_MAP,
    /** A client. Settings: the keys, the server's port, how many replicas a write waits for. */
    REDIS_MAP,
    /** The same without a client library. */
    BARE_REDIS_MAP,
    /** A queue whose home is the second rank. */
    PGAS_QUEUE,
    /** A client. Setting: the server's port. */
    REDIS_QUEUE,
    /** A queue on the Java heap. */
    JDK_QUEUE,
    /** The two ends of an exchange. Settings: the first's port, the second's, the MTU, the term length. */
    BARE_AERON,
    /** The two ends of an exchange. Settings: the first's port, the second's. */
    RAW_UDP;

    /** Returns the fixture that this role's benchmarks use. */
    Object setUp(Assignment assignment) throws IOException {
        return switch (this) {
            case PGAS_MEMORY -> new SharedMemory();
            case RAW_MEMORY -> RawMemoryBenchmark.mapFile();
            case PGAS_VIEWS -> new ViewBenchmark.Views();
            case PGAS_TABLE -> new RandomAccessBenchmark.Table();
            case PGAS_FUNCTIONS -> new FunctionBenchmark.Counter();
            case PGAS_SEGMENTS -> new AttachBenchmark.Owner(assignment.setting(0));
            case PGAS_LIST -> ListBuilder.join();
            case PGAS_COLLECTIVES -> CollectiveRank.join();
            case PGAS_MAP -> PgasStore.open(assignment);
            case PGAS_REPLICATED_MAP -> PgasStore.openReplicated(assignment);
            case CHRONICLE_MAP ->
                Dataset.load(new ChronicleStore(assignment.setting(0)), assignment, assignment.workers());
            case HAZELCAST_MAP ->
                assignment.index() == 0
                        ? Dataset.load(new HazelcastStore(assignment), assignment, 1)
                        : HazelcastStore.startMember(assignment);
            case REDIS_MAP -> Dataset.load(new RedisStore(assignment.setting(1), assignment.setting(2)), assignment, 1);
            case BARE_REDIS_MAP ->
                Dataset.load(new BareRedisStore(assignment.setting(1), assignment.setting(2)), assignment, 1);
            case PGAS_QUEUE -> Fifo.onPgas();
            case REDIS_QUEUE -> Fifo.onRedis(assignment.setting(0));
            case JDK_QUEUE -> Fifo.onJavaHeap();
            case BARE_AERON -> BareAeron.open(assignment);
            case RAW_UDP -> RawUdp.open(assignment);
        };
    }
}
