package io.pgas.replication.internal.protocol;

/**
 * One copy of a shard.
 *
 * @param identity is drawn anew whenever the copy is filled, so a holder that has lost its files is a member of nothing
 */
public record Member(int rank, long identity) {}
