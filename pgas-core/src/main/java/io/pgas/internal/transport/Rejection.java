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
    /** The receiver's file system has no room for the transport's files. */
    NO_ROOM;

    /** Says, for the sender's error message, what is wrong with the process at {@code address} and how to mend it. */
    public String describe(String address) {
        return "the process at " + address + " "
                + switch (this) {
                    case UNKNOWN_STAMP -> "has restarted";
                    case OTHER_USER ->
                        "admits only its own user on its own host; give both the same PGAS_SECRET_FILE, or set"
                                + " PGAS_ALLOW_INSECURE=true for both";
                    case SECRET_NEEDED -> "has a secret and this one has none; set PGAS_SECRET_FILE to a copy of it";
                    case SECRET_UNEXPECTED ->
                        "has no secret and this one has; set PGAS_SECRET_FILE for both, or for neither";
                    case OTHER_SECRET -> "has a different secret; give both the same PGAS_SECRET_FILE";
                    case NO_ROOM -> "has no room in its PGAS_DIR for another connection; free some space there";
                };
    }
}
