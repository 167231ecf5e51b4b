package io.pgas.internal.route;

/** An owner's refusal of a request that came too late for the {@link ExpiryHandler}. Its message is the owner's clock. */
public final class RequestExpiredException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final long ownerMillis;

    public RequestExpiredException(long ownerMillis) {
        super(Long.toString(ownerMillis), null, false, false);
        this.ownerMillis = ownerMillis;
    }

    public long ownerMillis() {
        return ownerMillis;
    }
}
