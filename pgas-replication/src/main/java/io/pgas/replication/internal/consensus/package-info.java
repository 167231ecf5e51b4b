/** What the holders must agree on, decided by Apache Ratis over the rank's own port. */
package io.pgas.replication.internal.consensus;
