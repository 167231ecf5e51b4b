package io.pgas.internal.cluster;

/** The network, as a {@link Membership} steers it. Every open connection carries heartbeats. */
public interface Connections {
    /** Opens a connection without a call, in order to hear of the rank's phases and its silence. */
    void connect(int rank);

    /** Closes the connection to a rank, if there is one, and lets that rank forget it. */
    void disconnect(int rank);

    /** Begins an outage of a rank that is known to have gone, and fails the calls to it. */
    void abandon(int rank, String reason);

    /** Asks the seeds about a rank for the next second, and tells whether that has any point. */
    boolean lookUp(int rank);
}
