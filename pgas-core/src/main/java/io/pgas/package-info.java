/**
 * Global pointers, segments, remote atomics and collectives. Start with {@link io.pgas.Pgas#join()}.
 *
 * <p>These rules hold wherever a type or a member says nothing else.
 *
 * <p><b>Blocking.</b> A call that involves no other rank waits for none. The first call that needs a rank waits for it
 * to appear, and a call over Aeron waits for its reply; each such wait ends at the
 * {@linkplain io.pgas.PgasConfig.Builder#timeout timeout}. An interrupt ends no memory operation, wait or collective,
 * and stays set. Any thread may call, a virtual one too.
 *
 * <p><b>Failure.</b> A call that needs a rank which is lost, or does not answer in time, throws
 * {@link io.pgas.RankUnavailableException}. A call that returns was applied once, and one that throws at most once. A
 * rank's number outside the cluster is an {@link java.lang.IllegalArgumentException}. No argument may be null, and no
 * result is, unless it is marked {@code @Nullable}. The library never prints and never ends the process: it logs
 * through {@link java.lang.System.Logger}, under {@code io.pgas}.
 *
 * <p><b>Later releases</b> keep what is here working. They may add methods to the sealed interfaces and constants to
 * the enums that say so. Messages and the results of {@code toString} are for people, and may change.
 */
@NullMarked
package io.pgas;

import org.jspecify.annotations.NullMarked;
