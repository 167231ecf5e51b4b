/** The work queue: jobs, claims and leases in a partition on each rank, and the ways to them. */
package io.pgas.collections.internal.work;
