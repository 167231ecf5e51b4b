/**
 * Starts ranks as real processes, and does to them what the world does.
 *
 * {@snippet :
 * try (Ranks ranks = new Ranks(3, Layout.AERON)) {
 *     ranks.program(Worker.class, "1000").startAll();
 *     ranks.rank(2).awaitLine("ready");
 *     ranks.rank(2).kill();
 *     ranks.rank(0).send("go");
 *     ranks.awaitSuccess(0, 1);
 * }
 * }
 *
 * <p>Every wait has a deadline, and every failure is an {@link AssertionError} that carries the output so far.
 */
package io.pgas.testing;
