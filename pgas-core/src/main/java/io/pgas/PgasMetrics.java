package io.pgas;

import io.pgas.internal.runtime.LiveMetrics;

/**
 * Live counters of one rank or client, which JMX shows as {@code io.pgas:type=Pgas,cluster=...,rank=...,instance=...}.
 * Counts start at zero when it joins. Thread-safe; no method waits for another rank, and two of them need not show the
 * same moment. Once the {@link Pgas} has closed, every method throws {@link IllegalStateException}.
 *
 * <p>Only what crosses the network is counted. Operations on the own heap or a mapped one are not, because counting
 * would cost as much as they do.
 */
public sealed interface PgasMetrics permits LiveMetrics {
    /** Returns how many requests were sent over Aeron. A batch is one, and a long copy several. */
    long getRequestsSent();

    /** Returns how many requests from others this rank has applied. */
    long getRequestsServed();

    /** Returns how many requests failed, or were not sent, because their rank was unavailable. */
    long getRequestsFailed();

    /** Returns how often a reply was late and the peer was asked again. No request is applied twice for that. */
    long getRetries();

    /** Returns how many connections to ranks were established, those after a restart or an outage included. */
    long getConnectionsOpened();

    /** Returns how many frames were dropped as malformed, or for failing the secret's check. */
    long getFramesRefused();

    /** Returns how many ranks and clients have a connection to this rank now. */
    long getCallers();

    /** Returns how many ranks, this one included, were up at their last {@link MembershipEvent}. */
    long getRanksUp();

    /** Returns how many ranks were down at their last {@link MembershipEvent}. */
    long getRanksDown();

    /** Returns how many bytes of memory this rank's heap holds; 0 in a client. */
    long getHeapReservedBytes();

    /** Returns the most bytes that this rank's heap may hold; 0 in a client. */
    long getHeapLimitBytes();
}
