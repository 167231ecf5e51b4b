/** Puts a rank or a client together: joining, choosing routes, watching the other ranks, and leaving. */
package io.pgas.internal.runtime;
