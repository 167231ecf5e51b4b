package io.pgas.collections.sim;

import io.pgas.internal.route.Cluster;

/** The workloads from which a seed picks one or more. */
enum Workloads {
    WORDS,
    COPIES,
    QUEUE,
    LIST,
    MAP,
    JOBS,
    LOCK,
    TOPIC,
    EXPIRY,
    FEED;

    Workload create(World world, Cluster observer) {
        return switch (this) {
            case WORDS -> new Words(world);
            case COPIES -> new Copies(world);
            case QUEUE -> new QueueUse(world, observer);
            case LIST -> new ListUse(world, observer);
            case MAP -> new MapUse(world, observer);
            case JOBS -> new JobUse(world, observer);
            case LOCK -> new LockUse(world, observer);
            case TOPIC -> new TopicUse(world, observer);
            case EXPIRY -> new ExpiryUse(world, observer);
            case FEED -> new FeedUse(world, observer);
        };
    }
}
