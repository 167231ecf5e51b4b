package io.pgas.testing.model;

/** What a {@link Call} does. Each {@link Model} knows some of these. */
public enum Verb {
    GET,
    PUT,
    SET,
    PUT_IF_ABSENT,
    REPLACE,
    REPLACE_IF,
    REMOVE,
    REMOVE_IF,
    ADD,
    APPEND,
    POLL,
    PEEK,
    SIZE,
    IS_EMPTY,
    CONTAINS,
    /** Removes the first element that equals the value. */
    DELETE,
    CLAIM,
    ACKNOWLEDGE,
    EXTEND,
    RELEASE,
    /** Claims a job that has had no attempt, with a limit of one. */
    CLAIM_LAST,
    CLAIM_DEAD_LETTER,
    RESUBMIT,
    /** Ends every lease. */
    EXPIRE,
    OPEN,
    DESTROY,
    /** Rearranges the structure's memory, and changes nothing that another call can see. */
    STIR,
    /** Gives a {@linkplain Model#digest digest} of everything. It is not atomic, so it comes after all other calls. */
    CONTENTS
}
