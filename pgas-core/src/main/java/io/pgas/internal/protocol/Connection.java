package io.pgas.internal.protocol;

/** One end of a connection. Requests go only from the rank that opened it, so a stalled request never holds up a reply. */
abstract sealed class Connection permits Outbound, Inbound {
    final long id;
    final Account account;
    final Stream stream;

    /** Where frames go; empty until the peer has been found. */
    String address = "";

    /** Whether the endpoint has this in its list of connections to attend to. */
    boolean listed;

    /** Any thread may read this. */
    volatile boolean closed;

    /** Whether this is among the {@link DormantCallers}, and so sends nothing. Any thread may read this. */
    volatile boolean dormant;

    Connection(byte frameType, long id, Budget budget) {
        this.id = id;
        this.account = budget.open(
                this, frameType == Frames.REPLIES ? Budget.Use.RECEIVING_REQUEST : Budget.Use.RECEIVING_REPLY);
        this.stream = new Stream(frameType, id, account);
    }

    /** Marks this as closed, and gives its memory back to the budget. */
    void close() {
        closed = true;
        stream.release();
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
