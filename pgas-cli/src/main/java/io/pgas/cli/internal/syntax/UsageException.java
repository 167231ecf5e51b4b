package io.pgas.cli.internal.syntax;

/** A mistake on the command line. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UsageException(String mistake) {
        super(mistake);
    }

    public static void unless(boolean condition, String mistake) {
        if (!condition) {
            throw new UsageException(mistake);
        }
    }
}
