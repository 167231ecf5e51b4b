/** A lock on a lease: a few words on one rank, and the threads and renewals of each process that uses it. */
package io.pgas.collections.internal.lock;
