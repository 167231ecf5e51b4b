package io.pgas.collections.internal.work;

/**
 * One claim on one job. No other claim, earlier or later, has the same token, start, order and serial.
 *
 * @param rank whose partition holds the job
 * @param token names that partition's pool, which is another after the rank has lost its heap
 * @param start the latest start of that rank, which tells this claim from those that a restored copy of its heap grants
 * @param slot where the job is in its lane's table
 * @param order the job's number in the partition, which also tells its lane
 * @param serial counts all of the job's claims
 * @param attempt counts those since it was last resubmitted
 * @param job its encoding
 */
@SuppressWarnings("ArrayRecordComponent") // Grants are never compared, and a copy would cost as much as the claim.
public record Grant(int rank, long token, long start, long slot, long order, long serial, long attempt, byte[] job) {
    /** Answers a claim that has done its share of upkeep without finding a job or ruling one out. The caller asks again. */
    static final Grant UNFINISHED = new Grant(0, 0, 0, -1, 0, 0, 0, new byte[0]);

    boolean isUnfinished() {
        return slot < 0;
    }
}
