/**
 * Lock-free collections outside the Java heap, which ranks and clients share by name. The rules of {@link io.pgas} hold
 * here too, except that a method which declares {@link java.lang.InterruptedException} heeds interrupts.
 *
 * <p>These pages speak of the rank that holds a structure's part. In a replicated service a shard with three copies takes
 * that rank's place. Calls then wait out a failover and go on, and a shard counts as lost only if it stays out of reach for
 * the cluster's timeout. Only a map's reads can use mapped memory there; other operations go to the shard's primary.
 *
 * <h2 id="names">Names</h2>
 *
 * <p>All kinds share one namespace, in which a name has 1 to 255 characters. Opening finds the structure or creates an
 * empty one, atomically. It is not a collective: any rank or client may do it at any time. It asks the rank that the
 * name hashes to, and a creator also waits for each rank that holds a part to have started. A handle is thread-safe,
 * needs no closing, and is worth keeping.
 *
 * <p>Opening throws {@link java.lang.IllegalArgumentException} if the name is unfit or stands for another kind or other
 * codecs; {@link io.pgas.RankUnavailableException} if the name's rank is unavailable and no other is found to know the
 * structure; and {@link io.pgas.OutOfGlobalMemoryException} if that rank has no room for a new one. A name that
 * {@code pgas restore} has not finished loading throws {@link io.pgas.PgasException}.
 *
 * <p>A structure lasts until it is destroyed or its job ends; in a service it outlives restarts. Destroying waits for
 * each rank that holds a part, and for no other caller. Operations in flight finish or throw, and later ones throw
 * {@link java.lang.IllegalStateException} on every handle, even once the name has been used again.
 */
@NullMarked
package io.pgas.collections;

import org.jspecify.annotations.NullMarked;
