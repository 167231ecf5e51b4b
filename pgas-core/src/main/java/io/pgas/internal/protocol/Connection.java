package io.pgas.internal.protocol;

/** One end of a connection. Requests go only from the rank that opened it, so a stalled request never holds up a reply. */
abstract sealed class Connection permits Outbound, Inbound {
    final long id;
    final Stream stream;

    /** Where frames go; empty until the peer has been found. */
    String address = "";

    /** Whether the endpoint has this in its list of connections to attend to. */
    boolean listed;

    boolean closed;

    Connection(byte frameType, long id) {
        this.id = id;
        this.stream = new Stream(frameType, id);
    }

    /**
     * Deals with the messages that have arrived, and queues what there is to send.
     *
     * @throws RuntimeException if the peer has broken the protocol
     */
    abstract void exchangeMessages();

    /** Tells whether the peer is ready for the stream's frames. */
    abstract boolean isEstablished();
}
