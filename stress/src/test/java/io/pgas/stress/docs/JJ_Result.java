package io.pgas.stress.docs;

/** Stands in for jcstress's result of two longs. */
public final class JJ_Result {
    public long r1;
    public long r2;
}
