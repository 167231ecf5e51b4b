/** One copy of a shard: its image, its log, and the overlay on which a primary runs operations before they commit. */
package io.pgas.replication.internal.copy;
