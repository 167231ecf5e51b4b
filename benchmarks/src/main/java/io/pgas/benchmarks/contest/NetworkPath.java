package io.pgas.benchmarks.contest;

/** What lies between the two {@link Hosts}. Their own interfaces always have an MTU of 1,500. */
public enum NetworkPath {
    DIRECT("a veth pair"),
    BOTTLENECK("1 Gbit/s with a queue of 128 KB"),
    NO_OFFLOAD("a veth pair without segmentation offload"),
    LOSSY("a veth pair without segmentation offload that loses 1% of the packets"),
    DELAYED("a link with 1 ms of delay each way"),
    MTU_1280("a router with an MTU of 1,280");

    final String description;

    NetworkPath(String description) {
        this.description = description;
    }
}
