/** Puts a rank or a client together: joining, choosing routes, driving the membership, and leaving. */
package io.pgas.internal.runtime;
