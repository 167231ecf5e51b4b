package io.pgas.collections.internal.work;

/**
 * One claim on one job. No other claim, earlier or later, has the same token, start, order and attempt.
 *
 * @param rank whose partition holds the job
 * @param token names that partition's pool, which is another after the rank has lost its heap
 * @param start the latest start of that rank, which tells this claim from those that a restored copy of its heap grants
 * @param slot where the job is in the partition's table
 * @param order the job's number in the partition
 * @param job its encoding
 */
@SuppressWarnings("ArrayRecordComponent") // Grants are never compared, and a copy would cost as much as the claim.
public record Grant(int rank, long token, long start, long slot, long order, long attempt, byte[] job) {}
