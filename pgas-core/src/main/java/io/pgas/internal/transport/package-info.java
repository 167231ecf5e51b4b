/** The contract of a pipe that carries frames between hosts, which another module implements. */
package io.pgas.internal.transport;
