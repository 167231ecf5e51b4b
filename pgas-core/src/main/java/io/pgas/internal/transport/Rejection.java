package io.pgas.internal.transport;

/**
 * Why a receiver has dropped a frame, as it tells the sender. Anybody can forge one, so it may word an error or start a
 * handshake, and nothing more. It travels as its ordinal, so new constants go last.
 */
public enum Rejection {
    /** The frame's stamp is not one that the receiver has agreed to. */
    UNKNOWN_STAMP,
    /** The receiver has no secret, and the sender's address is not a socket of the receiver's user. */
    OTHER_USER,
    /** The receiver has a secret, and the sender has none. */
    SECRET_NEEDED,
    /** The sender has a secret, and the receiver has none. */
    SECRET_UNEXPECTED,
    /** Both have a secret, but not the same. */
    OTHER_SECRET,
    /** The receiver cannot make the buffers that another connection needs. */
    NO_ROOM,
    /** The sender has skipped the handshake, as releases did that had none without a secret. */
    OTHER_RELEASE;

    /** The remedy where two processes are not of one user on one host. */
    public static final String SHARE_A_SECRET =
            "give both the same PGAS_SECRET_FILE, or set PGAS_ALLOW_INSECURE=true for both";

    /** Says, for the sender's error message, what is wrong with the process at {@code address} and how to mend it. */
    public String describe(String address) {
        return "the process at " + address + " "
                + switch (this) {
                    case UNKNOWN_STAMP -> "has restarted";
                    case OTHER_RELEASE -> "runs another release of pgas; run the same on every rank and client";
                    case OTHER_USER -> "admits only its own user on its own host; " + SHARE_A_SECRET;
                    case SECRET_NEEDED -> "has a secret and this one has none; set PGAS_SECRET_FILE to a copy of it";
                    case SECRET_UNEXPECTED ->
                        "has no secret and this one has; set PGAS_SECRET_FILE for both, or for neither";
                    case OTHER_SECRET ->
                        "has a different secret; give both the same PGAS_SECRET_FILE, the latest if it has been changed";
                    case NO_ROOM ->
                        "has no room for another connection; see its log, and free some memory there or raise its limits";
                };
    }

    /** Says the same for the receiver's error message, of the sender on {@code host}. */
    public String describeSender(String host) {
        return switch (this) {
            case SECRET_NEEDED -> SECRET_UNEXPECTED.describe(host);
            case SECRET_UNEXPECTED -> SECRET_NEEDED.describe(host);
            case OTHER_SECRET, OTHER_RELEASE -> describe(host);
            case OTHER_USER -> "a process of another user at " + host + " was turned away; " + SHARE_A_SECRET;
            case UNKNOWN_STAMP, NO_ROOM -> "a process at " + host + " was turned away";
        };
    }
}
